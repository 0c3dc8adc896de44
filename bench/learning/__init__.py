"""How well and how fast the learner learns, judged exactly on small games."""
