package schema

// Scale describes the scale subresource, which is the same for every type.
var Scale = &Schema{Type: Object, Properties: map[string]*Schema{
	"metadata": {Type: Object, Open: true},
	"spec":     {Type: Object, Properties: map[string]*Schema{"replicas": {Type: Integer, Format: "int32"}}},
	"status":   {Type: Object, Open: true},
}}
