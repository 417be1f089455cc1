/* Holding a mutex to the end of a block. */
#pragma once

#include <pthread.h>

static inline void mutex_unlock_indirect(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds MUTEX from this statement to the end of the block. */
#define LOCK_SCOPE(mutex)                                                                          \
    pthread_mutex_t *const lock_scope [[gnu::cleanup(mutex_unlock_indirect)]] = (mutex);           \
    pthread_mutex_lock(lock_scope)
