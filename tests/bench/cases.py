"""What the `interfaces` benchmark times. A new command, hook or method takes a line here.

Left out are `record`, which needs a real Sense HAT, and the service `companion serve`.
`riskctl import` stands for `ImportProfile`.
"""

from dataclasses import dataclass

from bed.slapd import AS_ADMINISTRATOR, dn


@dataclass(frozen=True)
class Case:
    name: str
    # Run by bash as root, among the files of `inputs.lay_out`. It must succeed.
    command: str
    # Run before each repetition, and not timed.
    before: str = ":"
    # Whether it prints its own seconds, in place of being timed with its start.
    times_itself: bool = False
    needs_electrodes: bool = False


def riskctl(name: str, arguments: str = "", before: str = ":") -> Case:
    return Case(f"`riskctl {name}`", f"riskctl {name} {arguments}", before)


def hook(name: str) -> Case:
    command = f"hook {name} partner partner-password new-one"
    return Case(f"`pam_{name}`", command, RESET_PASSWORD, times_itself=True)


def look_up(name: str, command: str) -> Case:
    return Case(f"Look-up of {name}", command)


def method(name: str, arguments: str = "", before: str = ":", prefix: str = "") -> Case:
    riskd = "org.riskauth.Riskd1 /org/riskauth/Riskd1 org.riskauth.Riskd1"
    return Case(f"D-Bus `{name}`", f"{prefix} busctl call -- {riskd} {name} {arguments}", before)


AS_OFFICER = "setpriv --reuid=20001 --regid=20000 --clear-groups"
TYPE_PASSWORD = f"echo officer-password | {AS_OFFICER}"
TYPE_PASSPHRASE = "echo a-long-passphrase |"
STORE_PROFILE = "rm -f carried; install -D motion.profile /var/lib/riskauth/profiles/20001.profile"
COPY_STATE = "mkdir -p image; cp -a --parents /var/{lib,log}/riskauth /etc/userdb image"
UNLOCK = "hook authenticate officer officer-password"
HOLD = "riskctl lock officer; for _ in 1 2 3 4 5; do hook authenticate officer wrong || :; done"
RESET_PASSWORD = (
    f"LDAPTLS_CACERT=/etc/ldap/ca.pem ldappasswd {AS_ADMINISTRATOR} "
    f"-s partner-password {dn('partner')}"
)
NEXT_STRANGER = "stranger=user$((1000 + KNOWN_USERS + repetition))"
# riskd takes at most 120 s.
READ_TRACE = "trace=($(tail -n +2 heart.csv | head -n 43200 | cut -d, -f2))"
AWAIT_HANDHELD = (
    "mkdir -p companion; : >paired; echo y | riskctl companion pair --root companion >>paired &"
    " until grep -q Now paired; do sleep 0.01; done"
)
DIRECTORY = "--yes --uri ldaps://ldap.test --base dc=test --ca-file /etc/ldap/ca.pem"
FACTORS = "--context 0.2 --sensitivity 0.4 --severity 0.6 --history 0.8"
SIGNALS = ["motion", "typing", "password", "heart", "rows"]

CASES = [
    *map(hook, ["authenticate", "acct_mgmt", "setcred", "open_session", "close_session"]),
    hook("chauthtok"),
    look_up("a known user", "getent passwd officer"),
    look_up("a uid", "getent passwd 20001"),
    Case("Look-up of a new user", "getent passwd $stranger", NEXT_STRANGER),
    look_up("a name that nobody has", "! getent passwd nobody$RANDOM"),
    look_up("a user's groups", "id officer"),
    look_up("a group", "getent group officers"),
    look_up("all users", "getent passwd"),
    look_up("all groups", "getent group"),
    method("Level"),
    method("Status"),
    method("Live"),
    method("OfflineStatus", "s officer"),
    method("CheckAccess", "ss passenger-record view", prefix=AS_OFFICER),
    method("Situation", "s officer"),
    method("EnrollHeart", "sdad officer 360 ${#trace[@]} ${trace[@]}", READ_TRACE),
    method("Forget", "s partner"),
    method("Reload"),
    riskctl("status"),
    riskctl("log"),
    riskctl("log --json"),
    riskctl("log --user", "partner --since 1h --kind hold"),
    riskctl("log --summary"),
    riskctl("watch --once"),
    riskctl("check-config"),
    Case("`riskctl export`", f"{TYPE_PASSPHRASE} riskctl export officer carried", STORE_PROFILE),
    Case("`riskctl import`", f"{TYPE_PASSPHRASE} riskctl import carried --replace"),
    method("ExportProfile", "s officer >/dev/null"),
    Case("`riskctl wipe`", "riskctl wipe --yes --root image", COPY_STATE),
    # In a container it finds faults, and says so by its exit status.
    riskctl("doctor", "|| [ $? = 1 ]"),
    riskctl("doctor officer", "|| [ $? = 1 ]"),
    riskctl("access", FACTORS),
    riskctl("access --resource", "sudo --user officer"),
    riskctl("access --last"),
    Case("`riskctl confirm`", f"{TYPE_PASSWORD} riskctl confirm"),
    Case("`riskctl override`", f"{TYPE_PASSWORD} riskctl override sudo --reason 'a drill'"),
    method("Lock", "s officer", UNLOCK),
    riskctl("lock", "officer", UNLOCK),
    method("Release", "s officer", HOLD),
    riskctl("release", "officer", HOLD),
    riskctl("forget", "partner", UNLOCK),
    riskctl("reload"),
    riskctl("setup", DIRECTORY),
    Case("`riskctl heartbeat test`", "riskctl heartbeat test", needs_electrodes=True),
    Case("`riskctl heartbeat enroll`", "riskctl heartbeat enroll officer", needs_electrodes=True),
    Case("`riskctl companion pair`", "echo y | riskctl companion pair 127.0.0.1", AWAIT_HANDHELD),
    riskctl("companion unpair", "|| [ $? = 1 ]"),
    riskctl("companion compare", "motion.csv enrolled-motion.csv"),
    *(
        riskctl(f"enroll --signal {signal}", f"--profile new {signal}.csv", "rm -f new")
        for signal in SIGNALS
    ),
    *(
        riskctl(f"score --signal {signal}", f"--profile {signal}.profile {signal}.csv")
        for signal in SIGNALS
    ),
    *(
        Case(f"`riskctl replay` of {name}", f"riskctl replay --profile {name}.profile {name}.csv")
        for name in SIGNALS
        if name != "heart"
    ),
    *(riskctl(f"evaluate --signal {signal}", signal) for signal in SIGNALS if signal != "rows"),
    riskctl("evaluate --signal rows", "--detector bgmm rows"),
    *(riskctl(f"fit --signal {name}", f"--output model {name}") for name in ["motion", "heart"]),
    riskctl("train", "--rows $TRAINING_ROWS --trainer scg --epochs 1 --output model"),
]
