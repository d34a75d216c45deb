// The service locator.
#include "check.h"

static void *audio(void) {
    jc_services *services;
    void *service;
    OK(jc_world_services(world, &services));
    OK(jc_services_get(services, "audio", &service));
    jc_services_free(services);
    return service;
}

static void a_world_finds_its_own_then_the_applications_then_a_null_one(void) {
    // Each counts the calls of its destructor.
    int silence = 0, speakers = 0, headphones = 0, refused = 0;
    jc_services *application, *own;
    void *none = NULL;
    OK(jc_services_new(&application));
    OK(jc_world_services(world, &own));
    OK(jc_services_fall_back_on(own, application));
    GIVES(JC_ERROR_NOT_FOUND, jc_services_get(own, "audio", &none));
    OK(jc_services_provide(application, "audio", true, &silence, count_call));
    CHECK(audio() == &silence);
    OK(jc_services_provide(application, "audio", false, &speakers, count_call));
    CHECK(audio() == &speakers);
    OK(jc_services_provide(own, "audio", false, &headphones, count_call));
    CHECK(audio() == &headphones);
    OK(jc_services_provide(own, "audio", false, NULL, NULL));

    INVALID(jc_services_provide(own, NULL, false, &refused, count_call));
    INVALID(jc_services_provide(own, "audio", true, NULL, NULL));
    INVALID(jc_services_fall_back_on(own, NULL));
    jc_services_free(application);
    jc_services_free(own);
    CHECK(audio() == &speakers && headphones == 1 && refused == 1 && speakers == 0 && none == NULL);
    renew(NULL);
    CHECK(speakers == 1 && silence == 1);
}

void services_tests(void) { RUN(a_world_finds_its_own_then_the_applications_then_a_null_one); }
