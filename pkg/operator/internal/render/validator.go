package render

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// maxArgument is under the 128 KiB that Linux allows one argument or variable, even when quoted.
const maxArgument = 32 << 10

// validator collects what is wrong with a Klusterlet.
type validator struct {
	errs field.ErrorList
}

func (v *validator) invalid(path *field.Path, value, why string) {
	v.errs = append(v.errs, field.Invalid(path, value, why))
}

func (v *validator) required(path *field.Path, why string) {
	v.errs = append(v.errs, field.Required(path, why))
}

func (v *validator) each(path *field.Path, value, prefix string, problems []string) {
	for _, problem := range problems {
		v.invalid(path, value, prefix+problem)
	}
}

// oneOf accepts an empty value too.
func (v *validator) oneOf(path *field.Path, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		v.errs = append(v.errs, field.NotSupported(path, value, allowed))
	}
}

// text refuses the strings that no process can be started with.
func (v *validator) text(path *field.Path, value string) {
	switch {
	case len(value) > maxArgument:
		v.errs = append(v.errs, field.TooLong(path, "", maxArgument))
	case strings.ContainsRune(value, 0):
		v.errs = append(v.errs, field.Invalid(path, field.OmitValueType{}, "must not hold a NUL character"))
	}
}

func (v *validator) secretName(path *field.Path, name string) bool {
	problems := validation.IsDNS1123Subdomain(name)
	v.each(path, name, "", problems)
	return len(problems) == 0
}
