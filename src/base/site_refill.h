/* Replacing all of an output's files at once, within a directory that stays where it is.
 * `work` is a descriptor of the site's work directory. A false result leaves errno set. */
#ifndef SBM_BASE_SITE_REFILL_H
#define SBM_BASE_SITE_REFILL_H

#include "base/site.h"

/* `source`, a path from `work`, is the directory of the new files. */
bool sbm_refill(const sbm_site *site, int work, const char *source);

/* Finishes a refill that got as far as its switch, and undoes any other. */
bool sbm_refill_settle(const sbm_site *site, int work);

#endif
