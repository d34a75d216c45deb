# Writes to OUTPUT the licences of all that is compiled into CRATES with FEATURES for PLATFORM. Most of them ask to be
# passed on with a binary.
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND "${CARGO}" metadata --format-version 1 --locked --filter-platform "${PLATFORM}" ${FLAGS}
    OUTPUT_VARIABLE metadata COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\"manifest_path\":\"[^\"]+" folders "${metadata}")
list(TRANSFORM folders REPLACE "\\\\\\\\" "/")
list(TRANSFORM folders REPLACE "^\"manifest_path\":\"(.*)/Cargo.toml$" "\\1")

set(text "JC contains Rust's standard library (MIT OR Apache-2.0), and the crates below.\n")
set(seen "")
foreach(crate IN LISTS CRATES)
    execute_process(COMMAND "${CARGO}" tree --locked --package ${crate} --no-default-features "--features=${FEATURES}"
        --target "${PLATFORM}" --edges normal,no-proc-macro --prefix none --format "{p}|{l}|" --color never ${FLAGS}
        OUTPUT_VARIABLE tree COMMAND_ERROR_IS_FATAL ANY)
    # JC's own crates do not match: a path follows their version.
    string(REGEX MATCHALL "\n[^ \n]+ v[^ |]+\\|[^|]*" dependencies "${tree}")
    list(REMOVE_DUPLICATES dependencies)
    list(REMOVE_ITEM dependencies "" ${seen})
    list(SORT dependencies)
    list(APPEND seen ${dependencies})

    string(APPEND text "\n######## Used by ${crate}, and not listed above\n")
    foreach(dependency IN LISTS dependencies)
        string(REGEX MATCH "\n([^ ]+) v([^|]+)\\|(.*)" dependency "${dependency}")
        set(name "${CMAKE_MATCH_1}")
        set(version "${CMAKE_MATCH_2}")
        string(APPEND text "\n======== ${name} ${version}: ${CMAKE_MATCH_3}\n")

        # `cargo vendor` leaves the version out of a folder's name.
        string(REPLACE "+" "\\+" version "${version}")
        set(found ${folders})
        list(FILTER found INCLUDE REGEX "/${name}-${version}$")
        if(NOT found)
            set(found ${folders})
            list(FILTER found INCLUDE REGEX "/${name}$")
        endif()
        if(NOT found)
            message(FATAL_ERROR "`cargo metadata` does not say where the source of ${name} is.")
        endif()

        file(GLOB files LIST_DIRECTORIES false "${found}/*")
        foreach(file IN LISTS files)
            cmake_path(GET file FILENAME file_name)
            string(TOUPPER "${file_name}" upper)
            if(upper MATCHES "^(LICEN[CS]E|COPYING|COPYRIGHT|NOTICE)")
                file(READ "${file}" licence)
                string(SHA1 hash "${licence}")
                if(DEFINED first_${hash})
                    set(licence "The same as ${first_${hash}}, above.\n")
                else()
                    set(first_${hash} "${name}'s ${file_name}")
                endif()
                string(APPEND text "\n-------- ${file_name}\n\n${licence}")
            endif()
        endforeach()
    endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${text}")
