// Assets that worlds and the host share.
#include "check.h"

typedef struct { int loads, unloads, ended; } Counts;

static jc_status load_texture(UNUSED const jc_assets *assets, const char *name, void **data, jc_asset_error *error,
                              void *user) {
    if (strcmp(name, "lost") == 0) {
        snprintf(error->text, sizeof error->text, "no such file");
        return JC_ERROR_IO;
    }
    *data = strcpy(malloc(strlen(name) + 1), name);
    ((Counts *)user)->loads++;
    return JC_OK;
}

static void unload_texture(void *data, void *user) {
    free(data);
    ((Counts *)user)->unloads++;
}

static void end_counts(void *user) { ((Counts *)user)->ended++; }

// A material is a use of the texture of the same name.
static jc_status load_material(const jc_assets *assets, const char *name, void **data, jc_asset_error *error,
                               UNUSED void *user) {
    jc_asset *texture = NULL;
    void *pixels;
    jc_status status = jc_assets_load(assets, "texture", name, &pixels, &texture, error);
    *data = texture;
    return status;
}

static void unload_material(void *data, UNUSED void *user) { jc_asset_free(data); }

static jc_assets *cache(Counts *counts) {
    jc_assets *assets;
    OK(jc_assets_new(&assets));
    OK(jc_assets_register(assets, "texture", load_texture, unload_texture, counts, end_counts));
    OK(jc_assets_register(assets, "material", load_material, unload_material, NULL, NULL));
    OK(jc_use_assets(world, assets));
    return assets;
}

static void an_asset_lasts_as_long_as_its_last_user(void) {
    Counts counts = {0, 0, 0};
    jc_asset *kept;
    void *first, *second;
    const void *inside;
    jc_assets_free(cache(&counts));
    jc_handle game = start(JSON({"a": "=texture orc", "b": "=texture orc", "c": "=material orc"}));
    OK(jc_get_asset(world, game, jc_at("a"), &first, NULL));
    OK(jc_get_asset(world, game, jc_at("b"), &second, &kept));
    CHECK(first == second && strcmp(first, "orc") == 0 && counts.loads == 1);
    CHECK(json_is(game, "a", "\"=texture orc\""));
    GIVES(JC_ERROR_NOT_FOUND, jc_borrow(world, game, jc_at("a"), "texture", &inside));
    OK(jc_set(world, game, jc_at("a/name"), jc_string("elf")));
    OK(jc_get_asset(world, game, jc_at("a"), &first, NULL));
    CHECK(strcmp(first, "elf") == 0 && counts.loads == 2);
    renew(NULL);
    CHECK(counts.unloads == 1 && counts.ended == 0 && strcmp(second, "orc") == 0);
    jc_asset_free(kept);
    CHECK(counts.unloads == 2 && counts.ended == 1);
}

static void a_failure_says_why_and_where(void) {
    Counts counts = {0, 0, 0};
    jc_assets *assets = cache(&counts);
    jc_asset_error error;
    jc_asset *none = NULL;
    void *data = NULL;
    int refused = 0;
    jc_handle game = start("{\n  \"a\": \"=material lost\" }");
    const jc_message *message = logged();
    CHECK(message->location.line == 2 && strstr(message->summary, "texture `lost`: no such file") != NULL);
    GIVES(JC_ERROR_IO, jc_get_asset(world, game, jc_at("a"), &data, &none));
    GIVES(JC_ERROR_NOT_FOUND, jc_assets_load(assets, "mesh", "a", &data, &none, &error));
    CHECK(strstr(error.text, "`mesh`") != NULL && data == NULL && none == NULL);

    INVALID(jc_assets_register(assets, "texture", load_texture, NULL, &refused, count_call));
    INVALID(jc_assets_register(assets, "mesh", NULL, NULL, &refused, count_call));
    INVALID(jc_assets_load(assets, "texture", "a", &data, NULL, NULL));
    INVALID(jc_assets_new(NULL));
    INVALID(jc_use_assets(world, NULL));
    jc_asset_free(NULL);
    jc_assets_free(assets);
    renew(NULL);
    CHECK(refused == 2 && counts.loads == 0 && counts.ended == 1);
}

void assets_tests(void) {
    RUN(an_asset_lasts_as_long_as_its_last_user);
    RUN(a_failure_says_why_and_where);
}
