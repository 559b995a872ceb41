"""The directory clients that are compared."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Client:
    name: str
    unit: str
    # Its name in pam_NAME.so and in pam-auth-update.
    pam: str
    nss: str


NSLCD = Client("nslcd", unit="nslcd", pam="ldap", nss="ldap")
SSSD = Client("sssd", unit="sssd", pam="sss", nss="sss")
RISKAUTH = Client("riskauth", unit="riskd", pam="riskauth", nss="systemd")
CLIENTS = (NSLCD, SSSD, RISKAUTH)
