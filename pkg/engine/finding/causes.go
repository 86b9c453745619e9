package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

// Reasons that pass on what Karmada knows, or tell of its other ways into a member.
var (
	WriteRefused       = define("WriteRefused", prism.SeverityError)
	BindingNameInvalid = define("BindingNameInvalid", prism.SeverityError)

	Evicting            = define("Evicting", prism.SeverityWarning)
	NamespaceEverywhere = define("NamespaceEverywhere", prism.SeverityWarning)
	LeftInMember        = define("LeftInMember", prism.SeverityWarning)

	OnFallbackTerm   = define("OnFallbackTerm", prism.SeverityInfo)
	ManagedElsewhere = define("ManagedElsewhere", prism.SeverityInfo)
)
