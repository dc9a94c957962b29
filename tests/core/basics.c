/* Versions, error messages, settings and sizes. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "core/settings.h"
#include "core/status.h"
#include "support/test.h"

TEST(the_library_has_the_version_of_its_headers)
{
    char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", TW_VERSION_MAJOR, TW_VERSION_MINOR, TW_VERSION_PATCH);
    assert_int_equal(tw_version(), TW_VERSION);
    assert_string_equal(tw_version_string(), text);
}

static void *fail_elsewhere(void *unused)
{
    tw_set_error("elsewhere");
    return unused;
}

TEST(each_thread_has_its_own_message)
{
    pthread_t thread;
    tw_set_error("here");
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, NULL), 0);
    pthread_join(thread, NULL);
    assert_string_equal(tw_last_error(), "here");
}

TEST(a_message_can_quote_the_last_and_is_cut_to_fit)
{
    tw_set_error("inner");
    tw_set_error("outer: %s", tw_last_error());
    assert_string_equal(tw_last_error(), "outer: inner");
    tw_set_error("%*s", 2 * TW_MESSAGE_SIZE, "");
    assert_int_equal(strlen(tw_last_error()), TW_MESSAGE_SIZE - 1);
}

TEST(settings_describe_themselves)
{
    tw_setting setting;
    int count = 0;
    for (; tw_setting_get(count, &setting); count++) {
        assert_memory_equal(setting.name, "TILEWAVE_", strlen("TILEWAVE_"));
        assert_true(*setting.fallback && *setting.help);
    }
    assert_int_equal(count, TW_SETTINGS);
    assert_false(tw_setting_get(-1, &setting));
}

TEST(an_empty_setting_is_not_set)
{
    tw_setting setting;
    test_setenv("TILEWAVE_TIMEOUT", "7");
    assert_true(tw_setting_get(TW_SETTING_TIMEOUT, &setting));
    assert_string_equal(setting.value, "7");
    test_setenv("TILEWAVE_TIMEOUT", "");
    assert_true(tw_setting_get(TW_SETTING_TIMEOUT, &setting));
    assert_null(setting.value);
}

TEST(a_bad_number_is_refused_by_name)
{
    static const char *const values[] = {"soon", "0", "-3", "1.5", "99999999999999999999"};
    for (int i = 0; i < TW_LENGTH(values); i++) {
        int64_t number = 42;
        test_setenv("TILEWAVE_TIMEOUT", values[i]);
        assert_fails(tw_setting_number(TW_SETTING_TIMEOUT, 1, &number), TW_ERR_ARGUMENT,
                     "TILEWAVE_TIMEOUT");
        assert_int_equal(number, 42);
    }
}

TEST(an_overflow_survives_a_chain_of_products)
{
    const int64_t large = (int64_t)1 << 31;
    assert_int_equal(tw_saturating_mul(large, large), (int64_t)1 << 62);
    assert_int_equal(tw_saturating_mul(tw_saturating_mul(large, 4 * large), 2), INT64_MAX);
}

TEST(sizes_are_readable)
{
    assert_string_equal(tw_format_size(0).text, "0 B");
    assert_string_equal(tw_format_size(1536 * TW_MIB).text, "1.5 GiB");
    assert_string_equal(tw_format_size(INT64_MAX).text, "8 EiB");
}
