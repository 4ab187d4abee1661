# Section 9.6: every class, in 1 s splices, capped as in table 4.
extends: paper-all-long
splice: {seconds: 1}
