// Package manifest turns objects into YAML for people to edit, and YAML or
// JSON back into objects, with the line of every field.
//
// Printing and then parsing gives the same object. Parsing means what kubectl
// means, except where that would silently change what was typed: see
// [Document.Decode]. Everything but [Load] and [Kustomize] is pure.
package manifest
