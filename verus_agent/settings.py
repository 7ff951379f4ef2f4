"""Settings, read from the environment and from `.env` in the working folder."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from verus_agent.errors import SetupError

ReaderName = Literal["auto", "builtin", "slm", "llm"]


class Settings(BaseSettings):
    """Each field is the variable `VERUS_<FIELD>`, except OpenAI's two, which keep their usual names."""

    model_config = SettingsConfigDict(
        env_prefix="VERUS_", env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True, populate_by_name=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("verus-agent", appauthor=False))
    database_url: SecretStr | None = None
    public_url: str | None = None
    turns_per_minute: int = Field(default=60, ge=1)

    llm: str | None = None
    llm_timeout: float = Field(default=300, gt=0)
    llm_concurrency: int = Field(default=8, ge=1)
    slm: str = "none"
    local_context: int = Field(default=32768, ge=512)
    local_threads: int | None = Field(default=None, ge=1)
    reader: ReaderName = "auto"
    private_turns: bool = False
    openai_api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")

    solver_timeout: float = Field(default=10, gt=0)
    solver_workers: int = Field(default=4, ge=1)
    solver_memory_mb: int = Field(default=2048, ge=128)

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        """No shell expands a `~` in `.env`."""
        return home.expanduser().absolute()


def load_settings() -> Settings:
    """The settings in force, or a SetupError that names the variable at fault."""
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise SetupError(f"VERUS_{str(first['loc'][0]).upper()} is not valid: {first['msg']}.") from None
