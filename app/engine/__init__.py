"""The flat program, its compiler and the kernel that runs it."""
