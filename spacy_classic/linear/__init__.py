"""Linear models: hashed weights and their learners, sparse classifiers, and explanations."""
