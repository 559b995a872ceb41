/* Usage: hook HOOK USER PASSWORD [NEW-PASSWORD]
 *
 * Takes a login through pam_riskauth's hooks as far as HOOK, and prints the seconds of that one.
 * A failure is not delayed.
 */
#include <err.h>
#include <security/pam_appl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const struct {
    const char *name;
    int (*call)(pam_handle_t *, int);
} HOOKS[] = {
    {"authenticate", pam_authenticate},   {"acct_mgmt", pam_acct_mgmt},
    {"setcred", pam_setcred},             {"open_session", pam_open_session},
    {"close_session", pam_close_session}, {"chauthtok", pam_chauthtok},
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int answer(int count, const struct pam_message **messages, struct pam_response **responses,
                  void *data) {
    char **passwords = data;
    *responses = calloc(count, sizeof **responses);
    if (!*responses)
        return PAM_BUF_ERR;
    for (int i = 0; i < count; i++) {
        int is_new = passwords[1] && strstr(messages[i]->msg, "ew password");
        if (messages[i]->msg_style == PAM_PROMPT_ECHO_OFF)
            (*responses)[i].resp = strdup(passwords[is_new]);
    }
    return PAM_SUCCESS;
}

static void skip_delay(void) {}

int main(int argc, char **argv) {
    if (argc < 4)
        errx(2, "usage: hook HOOK USER PASSWORD [NEW-PASSWORD]");
    struct pam_conv conversation = {answer, argv + 3};
    pam_handle_t *pam;
    if (pam_start_confdir("login", argv[2], &conversation, "/etc/bench.d", &pam) != PAM_SUCCESS)
        errx(1, "cannot start PAM");
    pam_set_item(pam, PAM_FAIL_DELAY, skip_delay);
    for (size_t i = 0; i < sizeof HOOKS / sizeof *HOOKS; i++) {
        double start = now();
        int code = HOOKS[i].call(pam, 0);
        if (code != PAM_SUCCESS)
            errx(1, "%s: %s", HOOKS[i].name, pam_strerror(pam, code));
        if (strcmp(HOOKS[i].name, argv[1]) == 0) {
            printf("%.6f\n", now() - start);
            return pam_end(pam, code);
        }
    }
    errx(2, "there is no hook %s", argv[1]);
}
