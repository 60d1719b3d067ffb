package config

import (
	"reflect"
	"testing"
)

func TestEverySecretCanComeFromTheEnvironment(t *testing.T) {
	secrets := 0
	for table, keys := range schema() {
		for _, k := range keys {
			if k.Type != reflect.TypeFor[Secret]() {
				continue
			}
			secrets++
			if source, ok := fieldByKey(table, k.name+"_env"); !ok || source.secret != k.Name || source.Type != reflect.TypeFor[string]() {
				t.Errorf("%v needs the field %sEnv string `toml:\"%s_env\" secret:%q`", table, k.Name, k.name, k.Name)
			}
		}
	}
	if secrets == 0 {
		t.Error("the schema has no secrets")
	}
}
