"""The trainable tokenizer: token boundaries, and the words of multiword tokens."""
