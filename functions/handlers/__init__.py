"""The workflow's steps. Each takes the state and returns it with `next` set, here and on Lambda alike."""
