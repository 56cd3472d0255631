"""What scripts/gpu-check prepares beforehand."""
