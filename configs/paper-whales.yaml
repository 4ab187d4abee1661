# Section 9.4: whale species in 3 s splices. Table 2 caps a class at 2.0 x 35 = 70 examples.
# If the source holds more than whales, add --set labels.include=whales.
extends: paper
select: {over_representation: 2.0}
