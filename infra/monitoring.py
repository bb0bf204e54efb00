"""A dashboard, and alarms that go to one SNS topic."""

from aws_cdk import Aws, Duration
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_sns as sns
from aws_cdk.aws_cloudwatch_actions import SnsAction
from aws_cdk.aws_iam import PolicyStatement, ServicePrincipal
from constructs import Construct

from functions.aws.names import Metric
from infra.api import Api
from infra.function import Function
from infra.workflow import Workflow


class Monitoring(Construct):
    def __init__(self, scope: Construct, name: str, api: Api, workflow: Workflow) -> None:
        """Make it last: it watches the functions that `scope` has by then."""
        super().__init__(scope, name)
        self.topic = sns.Topic(self, "Alarms", enforce_ssl=True)
        self.topic.add_to_resource_policy(  # a topic with a policy of its own has lost the default one
            PolicyStatement(
                actions=["sns:Publish"],
                principals=[ServicePrincipal("cloudwatch.amazonaws.com")],
                resources=[self.topic.topic_arn],
                conditions={"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}},
            )
        )
        functions = {each.node.id: each.function for each in scope.node.find_all() if isinstance(each, Function)}
        http, machine = api.http, workflow.machine
        counts = (Metric.PAGES, Metric.CACHE_HITS, Metric.FAILURES, Metric.CACHE_FAULTS)
        graphs = {
            "Pages": [_ours(metric) for metric in counts],
            "API answers": [http.metric_count(), http.metric_client_error(), http.metric_server_error()],
            "API latency": [http.metric_latency(statistic=each, label=each) for each in ("p50", "p95")],
            "Workflow": [machine.metric_started(), machine.metric_failed(), machine.metric_timed_out()],
            "Duration (p95)": [each.metric_duration(statistic="p95", label=key) for key, each in functions.items()],
            "Crashes": [each.metric_errors(label=key) for key, each in functions.items()],
        }
        widgets = [cloudwatch.GraphWidget(title=title, left=metrics, width=8) for title, metrics in graphs.items()]
        cloudwatch.Dashboard(self, "Dashboard", widgets=[widgets])

        self._alarm("ApiErrors", http.metric_server_error(), "The API answers 5xx.")
        self._alarm("ApiThrottled", api.handler.function.metric_throttles(), "Lambda's concurrency is used up.")
        self._alarm("StepCrashes", machine.metric_failed(), "Steps of the workflow crash.")
        self._alarm("RenderCrashes", functions["Render"].metric_errors(), "The render function crashes.")
        self._alarm("CacheFaults", _ours(Metric.CACHE_FAULTS), "S3 or DynamoDB cannot be used.")

    def _alarm(self, name: str, metric: cloudwatch.Metric, meaning: str) -> None:
        alarm = metric.with_(period=Duration.minutes(5), statistic="Sum").create_alarm(
            self,
            name,
            threshold=5,
            evaluation_periods=1,
            alarm_description=meaning,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        alarm.add_alarm_action(SnsAction(self.topic))


def _ours(metric: Metric) -> cloudwatch.Metric:
    return cloudwatch.Metric(
        namespace=Aws.STACK_NAME, metric_name=metric.value, dimensions_map={"service": "api"}, statistic="Sum"
    )
