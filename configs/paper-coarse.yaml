# Section 9.3: anthropogenic, natural, whales and pinnipeds.
# The paper first ran this without a cap. For that, add --set select.over_representation=null.
extends: paper
labels: {level: coarse}
select: {over_representation: 2.0}
