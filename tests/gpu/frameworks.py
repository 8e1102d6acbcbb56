"""Small jobs for the trace check: frameworks.py NAME. Each prints a result that must not vary."""

import sys


def pytorch() -> None:
    import torch

    matrix = torch.arange(256 * 256, device="cuda").reshape(256, 256).remainder(7).float()
    print((matrix @ matrix).sum().item())


def pytorch_profiled() -> None:
    """Prints how many kernels PyTorch's own profiler saw."""
    import torch

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        matrix = torch.ones(256, 256, device="cuda")
        for _ in range(50):
            matrix = (matrix @ matrix).clamp(max=1)
        torch.cuda.synchronize()
    on_gpu = [e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    print(sum(not event.name.startswith(("Memcpy", "Memset")) for event in on_gpu))


def pytorch_on_cpu() -> None:
    import torch

    torch.empty(1 << 20, device="cuda")
    print((torch.ones(256, 256) @ torch.ones(256, 256)).sum().item())


def cupy() -> None:
    import cupy

    print((cupy.arange(1000) ** 2).sum().get())


def jax() -> None:
    import jax

    print(jax.jit(lambda x: (x**2).sum())(jax.numpy.arange(1000)))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
