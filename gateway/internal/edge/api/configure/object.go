package configure

import (
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
)

// Object is an account, a carrier, a route or an operator. In JSON, its keys stand beside name and meta.
type Object struct {
	Name string      `json:"name"`
	Meta ObjectMeta  `json:"meta"`
	Keys config.Keys `json:"-"` // those that are set, without secrets
}

// ObjectMeta is what is known of an object beside its keys.
type ObjectMeta struct {
	Source    string    `json:"source" enum:"file,api"`
	ReadOnly  bool      `json:"read_only" doc:"Set for an object of the configuration file."`
	ETag      string    `json:"etag"`
	Revision  int       `json:"revision,omitempty"`
	ChangedAt time.Time `json:"changed_at,omitzero"`
	ChangedBy string    `json:"changed_by,omitempty"`
	Removed   bool      `json:"removed,omitempty"`
	Position  int       `json:"position,omitempty" doc:"Of a route, from 1. The first route that matches is used."`
	Secrets   []string  `json:"hidden_keys,omitempty" doc:"The keys that have a secret, which is not shown."`
	Fault     string    `json:"fault,omitempty" doc:"Why it, or another of its name, is not in force on the node that answers."`
	Warnings  []string  `json:"warnings,omitempty" doc:"Only in the answer to a change."`
}

// objectHead is an [Object] without its methods.
type objectHead Object

// MarshalJSON puts the keys beside the name.
func (o Object) MarshalJSON() ([]byte, error) {
	all := config.Keys{"name": o.Name, "meta": o.Meta}
	maps.Copy(all, o.Keys)
	return json.Marshal(all)
}

// UnmarshalJSON reads what [Object.MarshalJSON] wrote.
func (o *Object) UnmarshalJSON(text []byte) error {
	err := errors.Join(json.Unmarshal(text, (*objectHead)(o)), json.Unmarshal(text, &o.Keys))
	delete(o.Keys, "name")
	delete(o.Keys, "meta")
	return err
}

// TransformSchema tells OpenAPI of the keys.
func (Object) TransformSchema(_ huma.Registry, s *huma.Schema) *huma.Schema {
	s.AdditionalProperties = true
	s.Description = keysDescription
	return s
}

const keysDescription = "It has the keys of its table in the configuration file. GET /v1/settings/schema describes them."

func describe(set *objects.Set, v objects.View) (Object, error) {
	keys, err := v.Keys()
	if err != nil {
		return Object{}, err
	}
	o := Object{Name: v.Name, Meta: ObjectMeta{Source: "file", ReadOnly: true, Position: v.Position, Fault: set.Problem(v.ID)}}
	o.Keys, o.Meta.Secrets = keys.Shown(v.Kind)
	if r := v.Revision; r != nil {
		o.Meta.Source = "api"
		o.Meta.ReadOnly = false
		o.Meta.Revision = r.Number
		o.Meta.ChangedAt = r.At
		o.Meta.ChangedBy = r.By
		o.Meta.Removed = r.Removed
	}
	o.Meta.ETag, err = v.Tag(o.Keys)
	return o, err
}

func find(set *objects.Set, id objects.ID) (Object, error) {
	v, err := set.Find(id)
	if err != nil {
		return Object{}, err
	}
	return describe(set, v)
}

// objectOutput is the answer that has one object.
type objectOutput struct {
	Status int
	ETag   string `header:"ETag"`
	Body   Object
}
