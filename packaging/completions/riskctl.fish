# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_riskctl_global_optspecs
    string join \n root= h/help V/version
end

function __fish_riskctl_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_riskctl_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_riskctl_using_subcommand
    set -l cmd (__fish_riskctl_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c riskctl -n "__fish_riskctl_needs_command" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_needs_command" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_needs_command" -s V -l version -d 'Print version'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "setup" -d 'Turn protection on, with a directory or for local accounts'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "doctor" -d 'Find what is wrong with this device, or with one user\'s login'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "status" -d 'Show each user\'s level, the sensors and the directory'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "log" -d 'Show the audit trail, oldest first, or sum up its challenges'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "watch" -d 'Follow the readings, the evidence, the risk and the decisions as they come'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "lock" -d 'Lock the device until its user gives their password'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "release" -d 'Lift a hold, so that the user\'s password opens the device again'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "forget" -d 'Erase what this device has learnt about a user'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "export" -d 'Write a user\'s profile to an encrypted file, for another device'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "import" -d 'Take a user\'s profile from such a file'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "record" -d 'Write the Sense HAT\'s readings to a new file, as a recording'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "heartbeat" -d 'Enrol a heartbeat, or try the ECG sensor'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "companion" -d 'Pair or serve a second device, which stays with the officer'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "access" -d 'Explain a decision on access, real or supposed: its factors, and the rules that fired'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "confirm" -d 'Give your password again, for an application that has been told to ask'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "override" -d 'Override a refusal in an emergency, with your password and a reason'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "train" -d 'Train a network to take the place of the access rules'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "reload" -d 'Apply the configuration, unless it has a mistake'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "check-config" -d 'Check a configuration and the files that it names, without riskd'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "wipe" -d 'Erase all that is particular to this device and its users, as before cloning it'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "enroll" -d 'Add recordings of one person to a profile file'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "score" -d 'Print, as CSV, how much each recording is like a profile\'s owner'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "replay" -d 'Play recordings through the shipped policy, and print each change of level'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "evaluate" -d 'Measure error rates and delays on a folder of people\'s recordings'
complete -c riskctl -n "__fish_riskctl_needs_command" -f -a "fit" -d 'Fit a population model to a folder of people\'s recordings'
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l uri -d 'A directory server: ldaps://HOST, or ldap://HOST for StartTLS. Repeat it for failover' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l base -d 'Where searches start [default: what the server says]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l ca-file -d 'The CA certificate to trust, in PEM [default: the system\'s]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l bind-dn -d 'The account that searches [default: anonymous]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l bind-password-file -d 'A file that holds that account\'s password' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l keep-autologin -d 'Leave autologin on. The device then counts as unprotected'
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l keep-passwordless-sudo -d 'Leave passwordless sudo on. The device then counts as unprotected'
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -l no-verify -d 'Write files only: ask no server, riskd or systemd, as in a chroot. --uri then needs --base'
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -s y -l yes -d 'Ask no questions'
complete -c riskctl -n "__fish_riskctl_using_subcommand setup" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand doctor" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand doctor" -l json -d 'Print JSON'
complete -c riskctl -n "__fish_riskctl_using_subcommand doctor" -l check -d 'Exit with the health: 0 healthy, 1 faults or unprotected, 3 protection off, 4 riskd unreachable'
complete -c riskctl -n "__fish_riskctl_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand status" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand status" -l json -d 'Print JSON'
complete -c riskctl -n "__fish_riskctl_using_subcommand status" -l check -d 'Exit with the health: 0 healthy, 1 faults or unprotected, 3 protection off, 4 riskd unreachable'
complete -c riskctl -n "__fish_riskctl_using_subcommand status" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -s u -l user -d 'Only these users, by name or uid' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -l since -d 'Only from this time on: 2h, 7d, today, yesterday, 2027-01-02 or "2027-01-02 14:00"' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -l until -d 'Only before this time. A day stands for its start' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -s k -l kind -d 'Only these kinds, such as challenge,hold' -r -f -a "configured\t'riskd started, or took a new configuration'
config-refused\t'A configuration had a mistake'
password-accepted\t'A password was right'
password-wrong\t'A password was wrong'
password-changed\t'A directory password was changed'
refused\t'A request was refused, whatever its password'
allowed\t'The access rules allowed a request'
asked\t'They asked for the password again'
would-ask\t'Report mode: they would have asked'
would-refuse\t'Report mode: they would have refused'
override\t'A user declared an emergency, to override a refusal'
session-opened\t'A login session began'
used\t'A user had the device, unlocked, for some time'
shift-ended\t'The owner logged out from the lock screen'
challenge\t'The level became medium'
hold\t'The level became high'
unlock\t'The level became low'
would-challenge\t'Report mode: the level would have become medium'
would-hold\t'Report mode: the level would have become high'
heart-enrolled\t'A user\'s heartbeat was recorded'
heart-refused\t'A heartbeat at a hold was someone else\'s, or a replay'
pardoned\t'The waits that wrong passwords had brought were lifted'
forgotten\t'What riskd had learnt about a user was erased'
exported\t'A user\'s profile was copied out'
imported\t'A user\'s profile was brought from another device'
directory\t'The directory went away or came back'
trimmed\t'The oldest records were erased'"
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -l summary -d 'Sum up the challenges per hour of use, for each user, day or hour' -r -f -a "user\t''
day\t''
hour\t''"
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -l json -d 'Print a JSON line for each record, or each row of the summary'
complete -c riskctl -n "__fish_riskctl_using_subcommand log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c riskctl -n "__fish_riskctl_using_subcommand watch" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand watch" -l json -d 'Print a JSON line at each update'
complete -c riskctl -n "__fish_riskctl_using_subcommand watch" -l once -d 'Print the present state and stop, as it does without a terminal'
complete -c riskctl -n "__fish_riskctl_using_subcommand watch" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand lock" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand lock" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand release" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand release" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand forget" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand forget" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand export" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand export" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand import" -l user -d 'Their name on this device [default: the one in the file]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand import" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand import" -l replace -d 'Overwrite what this device has learnt about them'
complete -c riskctl -n "__fish_riskctl_using_subcommand import" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand record" -l seconds -d 'When to stop [default: at Ctrl-C]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand record" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand record" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and not __fish_seen_subcommand_from enroll test" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and not __fish_seen_subcommand_from enroll test" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and not __fish_seen_subcommand_from enroll test" -f -a "enroll" -d 'Record a user\'s heartbeat for 20 seconds, so that it can help to end a hold'
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and not __fish_seen_subcommand_from enroll test" -f -a "test" -d 'Show the trace and its quality for 10 seconds, and keep nothing'
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and __fish_seen_subcommand_from enroll" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and __fish_seen_subcommand_from enroll" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and __fish_seen_subcommand_from test" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand heartbeat; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and not __fish_seen_subcommand_from serve pair unpair compare" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and not __fish_seen_subcommand_from serve pair unpair compare" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and not __fish_seen_subcommand_from serve pair unpair compare" -f -a "serve" -d 'On the companion: give its readings to the handhelds that are paired with it'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and not __fish_seen_subcommand_from serve pair unpair compare" -f -a "pair" -d 'Pair two devices: run it on the companion, and then on the handheld with an address'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and not __fish_seen_subcommand_from serve pair unpair compare" -f -a "unpair" -d 'Erase this device\'s pairings'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and not __fish_seen_subcommand_from serve pair unpair compare" -f -a "compare" -d 'Print the evidence that two recordings were made together'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from serve" -l port -d 'The companion\'s TCP port. Pairing uses the next' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from serve" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from serve" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from pair" -l user -d 'Who wears that companion [default: it is for everyone without their own]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from pair" -l port -d 'The companion\'s TCP port. Pairing uses the next' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from pair" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from pair" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from unpair" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from unpair" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from compare" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from compare" -l json -d 'Print JSON'
complete -c riskctl -n "__fish_riskctl_using_subcommand companion; and __fish_seen_subcommand_from compare" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l context -d 'The user\'s context, from 0 to 1' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l sensitivity -d 'The resource\'s sensitivity, from 0 to 1' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l severity -d 'The action\'s severity, from 0 to 1' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l history -d 'The user\'s risk history, from 0 to 1' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l resource -d 'Instead of the factors: a PAM service, or an application\'s resource' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l action -d 'view, create, modify or delete [default: the resource\'s own]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l user -d 'Start from this user\'s groups, history and live risk, as riskd has them' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l group -d 'Suppose that they are in this group; may be repeated' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l at -d 'Suppose this time, such as 2027-01-06T23:00, or "unknown" [default: now]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l from -d 'Suppose this remote host [default: the device itself]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l last -d 'Instead: the latest decision in the audit trail, or the Nth from the end' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l config -d 'Judge by this configuration [default: the device\'s; for bare factors, the shipped rules]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l inference -d 'Judge by this inference instead' -r -f -a "monotone\t''
mamdani\t''"
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -l json -d 'Print JSON'
complete -c riskctl -n "__fish_riskctl_using_subcommand access" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand confirm" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand confirm" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand override" -l reason -d 'What the emergency is [default: ask]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand override" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand override" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l trainer -d 'How to train; with several, the best on the validation rows is written' -r -f -a "lm\t'Levenberg-Marquardt'
cgf\t'Fletcher-Reeves conjugate gradient'
scg\t'Scaled conjugate gradient'"
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l neurons -d 'The size of the hidden layer' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l rows -d 'How many rows to draw from the fuzzy system' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l cases -d 'Corrected cases, as CSV with context,sensitivity,severity,history,risk' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l epochs -d 'Stop after this many epochs,' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l limit -d 'or after this long for each trainer,' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l goal -d 'or once the validation RMSE, of 100, is this low' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l output -d 'Where to write the model, which `access.model` can then name' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l config -d 'Judge by this configuration [default: the device\'s; for bare factors, the shipped rules]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l inference -d 'Judge by this inference instead' -r -f -a "monotone\t''
mamdani\t''"
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -l json -d 'Print JSON'
complete -c riskctl -n "__fish_riskctl_using_subcommand train" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c riskctl -n "__fish_riskctl_using_subcommand reload" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand reload" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand check-config" -l as -d 'Check it as if it were installed as riskauth.toml, or as conf.d/NAME.toml' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand check-config" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand check-config" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand wipe" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand wipe" -s y -l yes -d 'Ask no questions'
complete -c riskctl -n "__fish_riskctl_using_subcommand wipe" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -l signal -d 'What the recordings hold' -r -f -a "motion\t'How the device moves'
password\t'The rhythm of a password'
typing\t'The rhythm of free typing'
rows\t'Single rows of orientation and weather, as the main paper judges them'
heart\t'The shape of a heartbeat'"
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -l profile -d 'The profile file' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -l population -d 'A population model from `riskctl fit` [default: the one that ships]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -l detector -d 'What judges rows: a detector, or an ensemble such as bgmm+lof+ocsvm [default: the profile\'s, or bgmm]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -l sample-every -d 'The time between rows, such as 20ms [default: 2s]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand enroll" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c riskctl -n "__fish_riskctl_using_subcommand score" -l profile -d 'The profile file' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand score" -l population -d 'A population model from `riskctl fit` [default: the one that ships]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand score" -l signal -d 'What to judge by [default: what the profile has learnt]' -r -f -a "motion\t'How the device moves'
password\t'The rhythm of a password'
typing\t'The rhythm of free typing'
rows\t'Single rows of orientation and weather, as the main paper judges them'
heart\t'The shape of a heartbeat'"
complete -c riskctl -n "__fish_riskctl_using_subcommand score" -l sample-every -d 'The time between rows, such as 20ms [default: 2s]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand score" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand score" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -l profile -d 'The profile file' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -l population -d 'A population model from `riskctl fit` [default: the one that ships]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -l config -d 'Play under this configuration [default: the shipped policy; for a profile of rows alone, the paper\'s preset]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -l plot -d 'Draw the risk over time in this file' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -l json -d 'Print a JSON line for each change'
complete -c riskctl -n "__fish_riskctl_using_subcommand replay" -s h -l help -d 'Print help'
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l signal -d 'What the recordings hold' -r -f -a "motion\t'How the device moves'
password\t'The rhythm of a password'
typing\t'The rhythm of free typing'
rows\t'Single rows of orientation and weather, as the main paper judges them'
heart\t'The shape of a heartbeat'
companion\t'Whether two devices move together'
ambient\t'Half a second of two devices\' surroundings, as the proximity paper compares them'"
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l enroll -d 'Enrol on the recordings whose names start so [default: each person\'s first half]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l only -d 'Read only the recordings whose names start so' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l population -d 'A population model from `riskctl fit` [default: the one that ships]' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l passwords -d 'With motion: pair its people with these people\'s passwords, and test thieves who know them' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l report -d 'Where to write the report with its plots' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l minutes -d 'Enrol on only the first N minutes of movement, as on a blank device' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l add -d 'Play each owner\'s test recordings again, with this simulated' -r -f -a "swell\t''
engine\t''
limp\t''"
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l detector -d 'A detector, or an ensemble such as bgmm+lof+ocsvm; may be repeated [default: all]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l sample-every -d 'The time between rows, such as 20ms [default: 2s]' -r
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l partner -d 'With companion: the second device\'s recordings, under the same names as the first one\'s' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l shipped -d 'Test the population model that ships, instead of refitting it in four folds'
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l closed-set -d 'With password: run the keystroke paper\'s classifiers instead, among known people'
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l json -d 'Print JSON'
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -l turn -d 'Turn each test recording by its own random rotation'
complete -c riskctl -n "__fish_riskctl_using_subcommand evaluate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c riskctl -n "__fish_riskctl_using_subcommand fit" -l signal -d 'What the recordings hold' -r -f -a "motion\t'How the device moves'
password\t'The rhythm of a password'
typing\t'The rhythm of free typing'
rows\t'Single rows of orientation and weather, as the main paper judges them'
heart\t'The shape of a heartbeat'"
complete -c riskctl -n "__fish_riskctl_using_subcommand fit" -l output -d 'Where to write the model' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand fit" -l root -d 'Look for every system file under this folder' -r -F
complete -c riskctl -n "__fish_riskctl_using_subcommand fit" -s h -l help -d 'Print help (see more with \'--help\')'
