# A small network trained from scratch. It needs no download, and suits robots and other small computers.
train:
  network: small
  distort: {time_mask: 0.2, frequency_mask: 0.1}
