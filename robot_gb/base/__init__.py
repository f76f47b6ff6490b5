"""What every room needs: array types, Numba, errors, seeds, settings and limits."""
