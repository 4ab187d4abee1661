# The job that `make bench` times: every whole 3 s splice, clean and under six noises, all in train.
# Every setting that shapes the job is spelt out, so that a change of the defaults does not change it.
audio:
  sample_rate: 44100
  channel: mix
  remove_dc: false
  normalise: recording
  trim_db: null
splice: {seconds: 3, overlap: 0, short: drop, min_tail: null}
spectrogram: {scales: mel, bands: 128, frames: 128, window_samples: 2048, min_hz: null, max_hz: null, compression: db}
split: {train: 1, validation: 0, test: 0, link_copies: false}
select: {min_splices: 1, over_representation: null}
augment:
  colours: [white, pink, brown]
  factors: [0.1, 0.5]
  relative_to: recording
