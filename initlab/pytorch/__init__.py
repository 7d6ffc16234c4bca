"""The part of initlab that needs PyTorch."""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "This needs PyTorch. In the course's repository, `make torch` installs its CPU build; "
        "elsewhere, see https://pytorch.org/get-started/locally/.",
        name="torch",
    ) from error
