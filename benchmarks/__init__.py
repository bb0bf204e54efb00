"""Quality and speed beside the peers, as ratios in one run."""
