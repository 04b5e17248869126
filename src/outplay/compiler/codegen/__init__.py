"""Writing LLVM IR for typed values. Knows nothing of Python's syntax."""
