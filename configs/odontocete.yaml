# Clicks of toothed whales, up to the 130 kHz of porpoises. Recordings need a rate high enough to hold them.
audio:
  sample_rate: 384000
splice:
  seconds: 0.25 # a few clicks of a train
spectrogram:
  # Species differ in the peaks and notches of a click's spectrum, which are evenly spread in hertz.
  scales: linear
  min_hz: 2000
  max_hz: 180000
  bands: 96
  frames: 384
  window_samples: 512 # 1.3 ms: the clicks of a buzz stay apart
