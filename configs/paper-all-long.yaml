# Section 9.5: every class, in long splices. The text says 5 s and its figure 3 s; we take 3 s.
# Table 3 caps a class at 1.5 x 35 = 52 examples, rounded down.
extends: paper
select: {over_representation: 1.5}
