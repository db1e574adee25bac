"""Settings, read from `CROWDCODE_*` environment variables."""

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CROWDCODE_", env_ignore_empty=True)

    database_url: str = Field("sqlite:///crowdcode.db", repr=False)
    admin_key: SecretStr | None = None
    public_url: str | None = Field(None, description="Where workers reach the service, if not where managers do.")
    allow_private_addresses: bool = Field(False, description="Whether managers' webhooks may call a private network.")
    compute_processes: int = Field(2, ge=0, description="For plans, and as many for refits. With 0, threads do both.")
