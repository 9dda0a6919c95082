"""Sequence labelling: the lattice, the CRF, and what taggers and span finders share."""
