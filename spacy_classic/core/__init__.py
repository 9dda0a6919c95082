"""The bases of the components and of their models, and the way from Docs to arrays and back."""
