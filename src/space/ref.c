#include "space/ref.h"

#include "module/module.h"

struct module_ref module_ref_of(struct module *module, const char *name)
{
    const struct module_facts *facts = module_facts(module);
    return (struct module_ref){
        name ?: facts->path,  facts->build_id, module,      MISS_NONE,
        facts->address_width, facts->low,      facts->high, facts->type == ET_REL,
        facts->machine,       module,          PRESUMED};
}

bool ref_has_code(const struct module_ref *ref)
{
    return module_layout(ref->binary)->knows_offsets;
}

bool ref_has_binary(const struct module_ref *ref)
{
    return ref->binary && ref_has_code(ref) && !module_facts(ref->binary)->is_index;
}
