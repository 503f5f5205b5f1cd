"""The inner loops of the native engine, in a dialect of Python that is translated to LLVM."""
