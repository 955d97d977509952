"""The fields of Argo's objects, and of the Kubernetes types inside them, in each release.

A type lists its fields in the order in which Go writes them, each as `name[mark][:type][@releases]`:

    mark      none: left out when empty;  `*`: a pointer, kept when set;  `!`: always written
    type      none: text;  `[T]`: a list;  `{T}`: a mapping;  `value`: any scalar, kept as text;
              `object`: a mapping that cannot change a run, kept as it is;  `ignored`: accepted and dropped;
              `items`: a list of anything
    releases  `@3.7-`: from 3.7 on;  `@-3.6`: up to 3.6

`+Type` stands for all the fields of that type.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from playground.model.releases import RELEASES

SERIES = tuple(dict.fromkeys(release.series for release in RELEASES.values()))

TYPES = {
    "Workflow": "kind apiVersion metadata!:ObjectMeta spec!:WorkflowSpec status:ignored",
    "ObjectMeta": """
        name generateName namespace selfLink uid resourceVersion generation:int64 creationTimestamp
        deletionTimestamp* deletionGracePeriodSeconds*:int64 labels:{text}
        annotations:{text} ownerReferences:[object] finalizers:[text] clusterName@-3.5 managedFields:ignored
    """,
    "WorkflowSpec": """
        templates:[Template] entrypoint arguments!:Arguments serviceAccountName automountServiceAccountToken*:bool
        executor*:ExecutorConfig volumes:[object] volumeClaimTemplates:[object] parallelism*:int64
        artifactRepositoryRef*:ArtifactRepositoryRef suspend*:bool nodeSelector:{text} affinity*:object
        tolerations:[object] imagePullSecrets:[object] hostNetwork*:bool dnsPolicy* dnsConfig*:object onExit
        ttlStrategy*:TTLStrategy activeDeadlineSeconds*:int64 priority*:int32 schedulerName podGC*:PodGC
        podPriorityClassName podPriority*:int32@-3.6 hostAliases:[object] securityContext*:object podSpecPatch
        podDisruptionBudget*:object metrics*:Metrics shutdown workflowTemplateRef*:WorkflowTemplateRef
        synchronization*:Synchronization volumeClaimGC*:VolumeClaimGC retryStrategy*:RetryStrategy podMetadata*:Metadata
        templateDefaults*:Template archiveLogs*:bool hooks:{LifecycleHook} workflowMetadata*:WorkflowMetadata
        artifactGC*:object executorPlugins:[object]@4.1- podResources*:ResourceRequirements@4.1-
        resourceClaims:[object]@4.1-
    """,
    "Template": """
        name inputs!:Inputs outputs!:Outputs nodeSelector:{text} affinity*:object metadata!:Metadata daemon*:bool
        steps:[[WorkflowStep]] container*:Container containerSet*:ContainerSetTemplate script*:ScriptTemplate
        resource*:ResourceTemplate dag*:DAGTemplate suspend*:SuspendTemplate data*:Data http*:HTTP plugin*:plugin
        volumes:[object] initContainers:[UserContainer] sidecars:[UserContainer] archiveLocation*:ArtifactLocation
        activeDeadlineSeconds*:int-or-text retryStrategy*:RetryStrategy parallelism*:int64 failFast*:bool
        tolerations:[object] schedulerName priorityClassName priority*:int32@-3.6 serviceAccountName
        automountServiceAccountToken*:bool executor*:ExecutorConfig hostAliases:[object] securityContext*:object
        podSpecPatch metrics*:Metrics synchronization*:Synchronization memoize*:Memoize timeout annotations:{text}@3.7-
        pendingTimeout@4.1- podResources*:ResourceRequirements@4.1- resourceClaims:[object]@4.1-
    """,
    "Inputs": "parameters:[Parameter] artifacts:[Artifact]",
    "Parameter": "name! default*:value value*:value valueFrom*:ValueFrom globalName enum:[value] description*:value",
    "ValueFrom": """
        path jsonPath jqFilter event parameter supplied*:SuppliedValueFrom configMapKeyRef*:ConfigMapKeySelector
        default*:value expression
    """,
    "SuppliedValueFrom": "",
    "ConfigMapKeySelector": "name key! optional*:bool",
    "Artifact": """
        name! path mode*:int32 from +ArtifactLocation globalName archive*:object optional:bool subPath recurseMode:bool
        fromExpression artifactGC*:object deleted:bool
    """,
    "ArtifactLocation": """
        archiveLogs*:bool s3*:object git*:object http*:object artifactory*:object hdfs*:object raw*:object oss*:object
        gcs*:object azure*:object plugin*:object@4.0-
    """,
    "Outputs": "parameters:[Parameter] artifacts:[Artifact] result* exitCode*",
    "Metadata": "annotations:{text} labels:{text}",
    "WorkflowStep": """
        name template inline*:Template arguments!:Arguments templateRef*:TemplateRef withItems:items withParam
        withSequence*:Sequence when continueOn*:ContinueOn onExit hooks:{LifecycleHook}
    """,
    "Arguments": "parameters:[Parameter] artifacts:[Artifact]",
    "TemplateRef": "name template clusterScope:bool",
    "Sequence": "count*:int-or-text start*:int-or-text end*:int-or-text format",
    "ContinueOn": "error:bool failed:bool",
    "LifecycleHook": "template arguments!:Arguments templateRef*:TemplateRef expression",
    "Container": """
        name! image command:[text] args:[text] workingDir ports:[object] envFrom:[object] env:[EnvVar]
        resources!:ResourceRequirements resizePolicy:[object]@3.6- restartPolicy*@3.6- restartPolicyRules:[object]@4.1-
        volumeMounts:[VolumeMount] volumeDevices:[object] livenessProbe*:object readinessProbe*:object
        startupProbe*:object lifecycle*:object terminationMessagePath terminationMessagePolicy imagePullPolicy
        securityContext*:object stdin:bool stdinOnce:bool tty:bool
    """,
    "EnvVar": "name! value valueFrom*:EnvVarSource",
    "EnvVarSource": """
        fieldRef*:object resourceFieldRef*:object configMapKeyRef*:ConfigMapKeySelector secretKeyRef*:object
        fileKeyRef*:object@4.1-
    """,
    "ResourceRequirements": "limits:{quantity} requests:{quantity} claims:[object]@3.6-",
    "VolumeMount": "name! readOnly:bool recursiveReadOnly*@3.6- mountPath! subPath mountPropagation* subPathExpr",
    "ContainerSetTemplate": """
        containers!:[ContainerNode] volumeMounts:[VolumeMount] retryStrategy*:ContainerSetRetryStrategy
    """,
    "ContainerNode": "+Container dependencies:[text]",
    "ContainerSetRetryStrategy": "duration retries*:int-or-text",
    "ScriptTemplate": "+Container source!",
    "ResourceTemplate": """
        action! mergeStrategy manifest manifestFrom*:object setOwnerReference:bool successCondition failureCondition
        flags:[text]
    """,
    "DAGTemplate": "target tasks!:[DAGTask] failFast*:bool",
    "DAGTask": """
        name! template inline*:Template arguments!:Arguments templateRef*:TemplateRef dependencies:[text]
        withItems:items withParam withSequence*:Sequence when continueOn*:ContinueOn onExit depends
        hooks:{LifecycleHook}
    """,
    "SuspendTemplate": "duration",
    "Data": "source!:object transformation!:[TransformationStep]",
    "TransformationStep": "expression!",
    "HTTP": """
        method url! headers:[HTTPHeader] timeoutSeconds*:int64 successCondition body bodyFrom*:object
        insecureSkipVerify:bool
    """,
    "HTTPHeader": "name! value valueFrom*:object",
    "UserContainer": "+Container mirrorVolumeMounts*:bool",
    "RetryStrategy": "limit*:int-or-text retryPolicy backoff*:Backoff affinity*:RetryAffinity expression",
    "Backoff": "duration factor*:int-or-text maxDuration cap@3.7-",
    "RetryAffinity": "nodeAntiAffinity*:RetryNodeAntiAffinity",
    "RetryNodeAntiAffinity": "",
    "ExecutorConfig": "serviceAccountName",
    "Metrics": "prometheus!:[Prometheus]",
    "Prometheus": "name! labels:[object] help! when gauge*:object histogram*:object counter*:object",
    "Synchronization": """
        semaphore*:SemaphoreRef@-3.7 mutex*:Mutex@-3.7 semaphores:[SemaphoreRef]@3.6- mutexes:[Mutex]@3.6-
    """,
    "SemaphoreRef": "configMapKeyRef*:ConfigMapKeySelector namespace database*:SyncDatabaseRef@3.7-",
    "SyncDatabaseRef": "key!",
    "Mutex": "name namespace database:bool@3.7-",
    "Memoize": "key! cache*:Cache maxAge!",
    "Cache": "configMap*:object",
    "ArtifactRepositoryRef": "configMap key",
    "TTLStrategy": "secondsAfterCompletion*:int32 secondsAfterSuccess*:int32 secondsAfterFailure*:int32",
    "PodGC": "strategy labelSelector*:object deleteDelayDuration",
    "WorkflowTemplateRef": "name clusterScope:bool",
    "VolumeClaimGC": "strategy",
    "WorkflowMetadata": "labels:{text} annotations:{text} labelsFrom:{LabelValueFrom}",
    "LabelValueFrom": "expression!",
    "CronWorkflow": "kind apiVersion metadata!:ObjectMeta spec!:CronWorkflowSpec status:ignored",
    "CronWorkflowSpec": """
        workflowSpec!:WorkflowSpec schedule@-3.7 concurrencyPolicy suspend:bool
        startingDeadlineSeconds*:int64 successfulJobsHistoryLimit*:int32 failedJobsHistoryLimit*:int32 timezone
        workflowMetadata*:ObjectMeta stopStrategy*:StopStrategy@3.6- schedules:[text]@3.6-
        when@3.6-
    """,
    "StopStrategy": "expression!",
    "WorkflowTemplate": "kind apiVersion metadata!:ObjectMeta spec!:WorkflowSpec status:ignored",
    "ConfigMap": "kind apiVersion metadata!:ObjectMeta immutable*:bool data:{text} binaryData:{text}",
    "LimitRange": "kind apiVersion metadata!:ObjectMeta spec!:LimitRangeSpec",
    "LimitRangeSpec": "limits!:[LimitRangeItem]",
    "LimitRangeItem": """
        type! max:{quantity} min:{quantity} default:{quantity} defaultRequest:{quantity} maxLimitRequestRatio:{quantity}
    """,
}
_FIELD = re.compile(r"(\w+)([*!]?)(?::([^@]+))?(?:@(.*)-(.*))?")


class Field(NamedTuple):
    order: int  # first, so that fields sort by it
    type: str
    mark: str
    series: tuple[str, ...]  # those that have it, oldest first


@cache
def always_written(type_name: str) -> frozenset[str]:
    return frozenset(name for name, field in fields_of(type_name).items() if field.mark == "!")


@cache
def fields_of(type_name: str) -> Mapping[str, Field]:
    """The fields that a type has in any release, in order."""
    fields: dict[str, Field] = {}
    for word in TYPES[type_name].split():
        if match := _FIELD.fullmatch(word):
            name, mark, kind, first, last = match.groups()
            series = SERIES[SERIES.index(first or SERIES[0]) : SERIES.index(last or SERIES[-1]) + 1]
            fields[name] = Field(len(fields), kind or "text", mark, series)
        else:
            for name, field in fields_of(word.removeprefix("+")).items():
                fields[name] = field._replace(order=len(fields))
    return fields
