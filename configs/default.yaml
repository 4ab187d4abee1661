# The broadband default: up to 22 kHz on a mel scale. That suits most whistles, songs, seals and ships.
# It is too coarse for calls under about 100 Hz (see baleen) and misses ultrasonic clicks (see odontocete).
# It changes nothing: docs/configuration.md lists every setting with its default.
