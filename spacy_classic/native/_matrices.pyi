from numpy import ndarray

INSTRUCTION_SETS: tuple[str, ...]

def use_instruction_set(name: str) -> None: ...

class Matrix:
    k: int
    n: int
    is_quantized: bool
    is_paired: bool
    def __init__(self, W: ndarray, quantize: bool = False, bfloat16: bool = False) -> None: ...
    def multiply(
        self,
        X: ndarray,
        bias: ndarray | None = None,
        activation: str | None = None,
        total: ndarray | None = None,
    ) -> ndarray: ...
