"""The headers and declarations that the kernels share."""
