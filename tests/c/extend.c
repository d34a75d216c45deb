// Words, waiting words, native methods and forms.
#include "check.h"

CALLBACK(divide) {
    int64_t a = call->args[0].as.integer, b = call->args[1].as.integer;
    if (b == 0) return jc_reply_error(reply, "nobody to share with");
    OK(jc_reply_value(reply, jc_int(a / b)));
    return jc_reply_value(reply, jc_int(a % b));
}

static void words(void) {
    jc_value args[] = {jc_int(17), jc_int(5)}, result;
    OK(jc_register_word(world, "share", 2, 2, divide, NULL, NULL));
    OK(jc_register_word(world, "miscounted", 2, 1, divide, NULL, NULL));
    jc_handle game = start(JSON({"f": ["=fn a b", "$a $b share concat"], "g": ["=fn", "1 1 miscounted"]}));
    OK(jc_call(world, game, jc_at("f"), args, 2, &result));
    CHECK(text_is(result.as.string, "32"));
    args[1] = jc_int(0);
    GIVES(JC_ERROR_SCRIPT, jc_call(world, game, jc_at("f"), args, 2, NULL));
    const jc_message *error = logged();
    CHECK(strcmp(error->summary, "nobody to share with") == 0 && error->location.line == 1);
    GIVES(JC_ERROR_SCRIPT, jc_call(world, game, jc_at("g"), NULL, 0, NULL));
    CHECK(strstr(logged()->summary, "but left 2"));
}

static void rhai(void) {
    jc_value args[] = {jc_int(17), jc_int(5)}, result;
    OK(jc_register_word(world, "share", 2, 2, divide, NULL, NULL));
    jc_handle game = start(JSON({"left": 0, "f": ["=rhai a b", "let parts = share(a, b);", "this.left = parts[1]; parts[0]"]}));
    OK(jc_call(world, game, jc_at("f"), args, 2, &result));
    CHECK(result.as.integer == 3 && int_at(game, "left") == 2);
    args[1] = jc_int(0);
    GIVES(JC_ERROR_SCRIPT, jc_call(world, game, jc_at("f"), args, 2, NULL));
    CHECK(strcmp(logged()->summary, "nobody to share with") == 0);
}

static void built_in_words(void) {
    const jc_word_info *const *words;
    size_t count, found = 0;
    OK(jc_built_in_words(world, &words, &count));
    for (size_t i = 0; i < count; i++) {
        found += strcmp(words[i]->name, "dup") == 0 && strstr(words[i]->effect, "--") && *words[i]->doc;
    }
    CHECK(found == 1);
}

CALLBACK(keep_ticket) {
    *(jc_ticket *)user = call->ticket;
    CHECK(call->count == 1 && text_is(call->args[0].as.string, "name?"));
    return JC_OK;
}

CALLBACK(finish_at_once) { return jc_finish_ticket(world, call->ticket, jc_string("at once")); }

static void waiting_words(void) {
    jc_ticket ticket;
    bool wanted;
    OK(jc_register_waiting_word(world, "ask", 1, 1, keep_ticket, &ticket, NULL));
    OK(jc_register_waiting_word(world, "know", 0, 1, finish_at_once, NULL, NULL));
    jc_handle game = start(JSON({"name": "", "f": ["=fn", "'name?' ask !name"], "g": ["=fn", "know !name"]}));
    OK(jc_call(world, game, jc_at("f"), NULL, 0, NULL));
    OK(jc_frame(world, 1));
    OK(jc_is_ticket_wanted(world, ticket, &wanted));
    CHECK(wanted);
    OK(jc_finish_ticket(world, ticket, jc_string("Ada")));
    OK(jc_is_ticket_wanted(world, ticket, &wanted));
    CHECK(!wanted && json_is(game, "name", "\"Ada\""));
    GIVES(JC_ERROR_STALE, jc_finish_ticket(world, ticket, jc_null()));

    OK(jc_call(world, game, jc_at("f"), NULL, 0, NULL));
    OK(jc_fail_ticket(world, ticket, "the dialog was closed"));
    CHECK(strstr(logged()->text, "the dialog was closed"));
    OK(jc_call(world, game, jc_at("g"), NULL, 0, NULL));
    CHECK(json_is(game, "name", "\"at once\""));
}

CALLBACK(describe) {
    char text[32];
    snprintf(text, sizeof text, "hp %d", (int)int_at(call->object, "hp"));
    OK(jc_reply_value(reply, jc_string(text)));
    memset(text, 0, sizeof text);
    return JC_OK;
}

static void methods(void) {
    jc_handle method;
    jc_value result;
    OK(jc_register_method(world, "describe", describe, NULL, NULL, &method));
    jc_handle game = start(JSON({"hp": 1, "show": "=native describe", "orc": {"hp": 2}}));
    OK(jc_call(world, game, jc_at("show"), NULL, 0, &result));
    CHECK(text_is(result.as.string, "hp 1"));
    OK(jc_put(world, game, jc_at("orc/show"), jc_ref(method)));
    OK(jc_call(world, game, jc_at("orc/show"), NULL, 0, &result));
    CHECK(text_is(result.as.string, "hp 2"));
}

CALLBACK(pass_on_failure) { return jc_delete(world, call->object, jc_at("absent")); }
CALLBACK(return_a_number) { return 1234; }

CALLBACK(ignore_a_refused_reply) {
    GIVES(JC_ERROR_INVALID, jc_reply_value(reply, jc_string("\xff")));
    return JC_OK;
}

static jc_status call_method(jc_callback callback) {
    renew(NULL);
    OK(jc_register_method(world, "f", callback, NULL, NULL, NULL));
    return jc_call(world, start(JSON({"f": "=native f"})), jc_at("f"), NULL, 0, NULL);
}

static void the_ways_for_a_callback_to_fail(void) {
    GIVES(JC_ERROR_NOT_FOUND, call_method(pass_on_failure));
    CHECK(strstr(logged()->summary, "`absent`"));
    GIVES(JC_ERROR_SCRIPT, call_method(return_a_number));
    CHECK(strstr(logged()->summary, "1234"));
    GIVES(JC_ERROR_INVALID, call_method(ignore_a_refused_reply));
    CHECK(strstr(logged()->summary, "UTF-8"));
}

static jc_status show_form(const jc_form *form, jc_reply *reply, UNUSED void *user) {
    jc_value parts[] = {jc_string(form->words.data), jc_list(form->args, form->count),
                        jc_object(form->members.members, form->members.count)};
    GIVES(JC_ERROR_BUSY, jc_frame(world, 0));
    if (form->count + form->members.count == 0) return jc_reply_error(reply, "there is nothing to show");
    return jc_reply_value(reply, jc_list(parts, COUNT(parts)));
}

static void forms(void) {
    jc_value value;
    jc_handle root;
    OK(jc_register_form(world, "show", show_form, NULL, NULL));
    OK(jc_mount_text(world, "f.json",
                     JSON({"a": "=show 1 x", "b": ["=show", [2]], "c": {"=": "show", "k": {"n": 3}}, "d": "=show"})));
    OK(jc_root(world, &root));
    CHECK(json_is(root, "DOCS/f/a", "[\"1 x\",[1,\"x\"],{}]"));
    CHECK(json_is(root, "DOCS/f/b", "[\"\",[[2]],{}]"));
    CHECK(json_is(root, "DOCS/f/c", "[\"\",[],{\"k\":{\"n\":3}}]"));
    CHECK(jc_get(world, root, jc_at("DOCS/f/d"), &value) != JC_OK);
    SAYS("f.json:1:");
    SAYS("there is nothing to show");
}

void extend_tests(void) {
    RUN(words);
    RUN(rhai);
    RUN(built_in_words);
    RUN(waiting_words);
    RUN(methods);
    RUN(the_ways_for_a_callback_to_fail);
    RUN(forms);
}
