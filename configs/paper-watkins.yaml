# Section 9.1, the proof of concept on the Watkins cuts: one padded example for each cut, with no noise or cap.
extends: paper
splice: {short: zeros, max_per_recording: 1}
augment: {colours: []}
select: {min_splices: 1}
