/* Usage: timer PACE FOLDER SERVICE [USER PASSWORD]...
 *
 * Logs each user in: pam_start, pam_authenticate, pam_acct_mgmt, pam_end. Prints a line for each,
 * with its number, PAM's code and the seconds that it took. PACE is one of:
 *   serial    one after another, in this process
 *   fresh     one after another, each in a new process, which has to load the modules
 *   together  each in a new process, all let go at the same moment
 */
#include <err.h>
#include <security/pam_appl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int type_password(int count, const struct pam_message **messages,
                         struct pam_response **responses, void *password) {
    *responses = calloc(count, sizeof **responses);
    if (!*responses)
        return PAM_BUF_ERR;
    for (int i = 0; i < count; i++)
        if (messages[i]->msg_style == PAM_PROMPT_ECHO_OFF)
            (*responses)[i].resp = strdup(password);
    return PAM_SUCCESS;
}

static void log_in(int number, const char *folder, const char *service, char **attempt) {
    struct pam_conv conversation = {type_password, attempt[1]};
    pam_handle_t *pam;
    double start = now();
    if (pam_start_confdir(service, attempt[0], &conversation, folder, &pam) != PAM_SUCCESS)
        errx(1, "cannot start %s in %s", service, folder);
    int code = pam_authenticate(pam, 0);
    if (code == PAM_SUCCESS)
        code = pam_acct_mgmt(pam, 0);
    pam_end(pam, code);
    dprintf(STDOUT_FILENO, "%06d %d %.6f\n", number, code, now() - start);
}

static void await_children(void) {
    for (int status; wait(&status) > 0;)
        if (status != 0)
            errx(1, "a login crashed");
}

int main(int argc, char **argv) {
    if (argc < 4 || argc % 2 != 0)
        errx(2, "usage: timer PACE FOLDER SERVICE [USER PASSWORD]...");
    const char *pace = argv[1], *folder = argv[2], *service = argv[3];
    int gate[2];
    if (pipe(gate) != 0)
        err(1, "pipe");

    for (int i = 4; i < argc; i += 2) {
        if (strcmp(pace, "serial") == 0) {
            log_in(i, folder, service, argv + i);
            continue;
        }
        int together = strcmp(pace, "together") == 0;
        pid_t child = fork();
        if (child < 0)
            err(1, "fork");
        if (child == 0) {
            /* The read ends when the parent, too, has closed its end. */
            close(gate[1]);
            if (together && read(gate[0], &(char){0}, 1) != 0)
                err(1, "read");
            log_in(i, folder, service, argv + i);
            return 0;
        }
        if (!together)
            await_children();
    }
    close(gate[1]);
    await_children();
}
