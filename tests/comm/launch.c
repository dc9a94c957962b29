/* The local launcher, with shell commands as its processes. */
#include "support/test.h"

static tw_status launch_script(int processes, char *script, int *exit_code)
{
    return tw_launch(processes, (char *[]){"sh", "-c", script, NULL}, exit_code);
}

TEST(outside_a_job_the_bootstrap_is_this_process)
{
    assert_int_equal(test_bootstrap().process, 0);
    assert_int_equal(test_bootstrap().processes, 1);
}

TEST(a_job_that_succeeds_gives_zero)
{
    int exit_code = -1;
    assert_ok(launch_script(5, "true", &exit_code));
    assert_int_equal(exit_code, 0);
}

TEST(a_failed_copy_ends_the_rest_and_gives_its_status)
{
    int exit_code = -1;
    assert_ok(
        launch_script(3, "case $TILEWAVE_JOB in 1/*) exit 7;; esac; exec sleep 1000", &exit_code));
    assert_int_equal(exit_code, 7);
}

TEST(a_killed_copy_is_named)
{
    int exit_code = -1;
    assert_fails(launch_script(3, "case $TILEWAVE_JOB in 2/*) kill -9 $$;; esac", &exit_code),
                 TW_ERR_PEER, "rank 2 was killed");
    assert_int_equal(exit_code, -1);
}

TEST(a_job_that_cannot_start_is_refused)
{
    int exit_code;
    assert_fails(tw_launch(2, (char *[]){"tilewave-no-such-program", NULL}, &exit_code),
                 TW_ERR_SYSTEM, "tilewave-no-such-program");
    assert_fails(tw_launch(2, (char *[]){NULL}, &exit_code), TW_ERR_ARGUMENT, "NULL");
    assert_fails(launch_script(0, "true", &exit_code), TW_ERR_ARGUMENT, "processes");
    assert_fails(launch_script(TW_MAX_RANKS + 1, "true", &exit_code), TW_ERR_ARGUMENT, "processes");
}
