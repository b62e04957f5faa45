"""The compiler: from a program to machine code, through LLVM. It is imported only once a compilation will be repaid."""
