"""The directory clients that are compared."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Client:
    name: str
    unit: str
    # Its name in pam_NAME.so and in pam-auth-update.
    pam: str
    nss: str
    # Each has its own at slapd, which tells their traffic apart.
    port: int


NSLCD = Client("nslcd", unit="nslcd", pam="ldap", nss="ldap", port=6361)
SSSD = Client("sssd", unit="sssd", pam="sss", nss="sss", port=6362)
RISKAUTH = Client("riskauth", unit="riskd", pam="riskauth", nss="systemd", port=636)
CLIENTS = (NSLCD, SSSD, RISKAUTH)
