"""Plants faults in simulated fabrics and scores `maddump report` on them. See docs/lab.md."""
