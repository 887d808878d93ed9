"""What one run of the zoo asks of each model."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    device: str = "n150"
    options: dict[str, object] = field(default_factory=dict)
    batch: int | None = None
    seq: int | None = None
    values: bool = True
    weights: str = "auto"
    memory: int | None = None
    """The bytes that values may take. None leaves it to what the host has free."""

    @property
    def all_options(self) -> dict[str, object]:
        return {"device": self.device, **self.options}
