# The method of Gnyś et al. (doi:10.34808/wr60-jz83), which the other paper-… presets extend.
# Where the paper is silent or contradicts itself, the values are our reading: docs/accuracy.md lists them.
# Its split by example puts noisy copies of one splice on both sides, so its scores flatter. For scores on
# unseen recordings, add --set split.by=group.
order: augment-first
audio: {sample_rate: 44100, normalise: recording}
splice: {seconds: 3, overlap: 0, short: drop, min_tail: null}
spectrogram: {scales: mel, bands: 128, frames: 128, window_samples: 2048, compression: db}
augment:
  colours: [white, pink, brown]
  factors: [0.1, 0.5]
  relative_to: recording
select: {min_splices: 5, over_representation: null, keep_at_least: 0}
split: {by: example, train: 0.8, validation: 0.1, test: 0.1} # section 9.1 tests on 160 of 1,594
train:
  network: paper
  balance: none
  dropout: 0.5
  epochs: 30
  patience: 10
