# Low calls of baleen whales, 10 to 1,000 Hz: fin whale pulses, blue whale tones, right whale upcalls.
audio:
  sample_rate: 2000
splice:
  seconds: 10 # about the interval between fin whale pulses
spectrogram:
  # Evenly spaced in octaves, so that a pulse sweeping from 23 to 18 Hz crosses about five bands.
  scales: log
  min_hz: 10
  max_hz: 1000
  bands: 96
  frames: 128
  window_samples: 2048 # 1 s, as long as a pulse, which resolves 1 Hz
