package api

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
)

// conceals reports whether a request is held to the lists of package conceal. One that
// only other nodes make is not: its answer is merged into another, which is.
func conceals(ctx huma.Context) bool {
	return access.HidesCarriers(ctx.Context()) && !strings.HasPrefix(ctx.Operation().Path, "/peer/")
}

// concealQuestions returns the middleware that refuses the routes and parameters that could tell of a carrier.
func concealQuestions(api huma.API) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		if !conceals(ctx) {
			next(ctx)
			return
		}
		operation := ctx.Operation().OperationID
		query, err := url.ParseQuery(ctx.URL().RawQuery)
		// A write fails only if the caller has gone.
		switch refused := conceal.RefusedParameter(operation, query); {
		case !conceal.AllowsRoute(operation):
			_ = huma.WriteErr(api, ctx, http.StatusForbidden, "this is for operators")
		case err != nil:
			_ = huma.WriteErr(api, ctx, http.StatusUnprocessableEntity, "query: "+err.Error())
		case refused != "":
			detail := &huma.ErrorDetail{Location: "query." + refused, Message: "this account cannot ask for that; leave it out"}
			_ = huma.WriteErr(api, ctx, http.StatusUnprocessableEntity, detail.Location+": "+detail.Message, detail)
		default:
			next(ctx)
		}
	}
}

// concealAnswers is the transformer through which every JSON answer passes.
func concealAnswers(ctx huma.Context, _ string, answer any) (any, error) {
	if _, isProblem := answer.(error); isProblem || !conceals(ctx) {
		return answer, nil
	}
	return conceal.Answer(answer), nil
}
