"""What every call runs on: its clock and interrupt, its tasks, its kernels and its errors."""
