"""The structs of Argo's manifests in each release, in the notation of `cluster/structs.py`.

Besides Go's types and the structs below, a field can have one of these:

    AnyString    any scalar, kept as text
    IntOrString  a whole number or text
    Quantity     a Kubernetes quantity, such as `512Mi`
    Items        a list of anything, for `withItems`
    Plugin       a mapping with one key, which names the plugin
    Object       a mapping whose fields are not checked, kept as it is
    Ignored      accepted and dropped
"""

from collections.abc import Mapping
from functools import cache

from playground.cluster.structs import SERIES, StructField, parse_struct

__all__ = ["SERIES", "TYPES", "always_written", "fields_of"]

TYPES = {
    "Workflow": "kind string, apiVersion string, metadata ObjectMeta always, spec WorkflowSpec always, status Ignored",
    "ObjectMeta": """
        name string, generateName string, namespace string, selfLink string, uid string, resourceVersion string,
        generation int64, creationTimestamp string, deletionTimestamp *string, deletionGracePeriodSeconds *int64,
        labels map[string]string, annotations map[string]string, ownerReferences []Object, finalizers []string,
        clusterName string until 3.5, managedFields Ignored
    """,
    "WorkflowSpec": """
        templates []Template, entrypoint string, arguments Arguments always, serviceAccountName string,
        automountServiceAccountToken *bool, executor *ExecutorConfig, volumes []Object, volumeClaimTemplates []Object,
        parallelism *int64, artifactRepositoryRef *ArtifactRepositoryRef, suspend *bool, nodeSelector map[string]string,
        affinity *Object, tolerations []Object, imagePullSecrets []Object, hostNetwork *bool, dnsPolicy *string,
        dnsConfig *Object, onExit string, ttlStrategy *TTLStrategy, activeDeadlineSeconds *int64, priority *int32,
        schedulerName string, podGC *PodGC, podPriorityClassName string, podPriority *int32 until 3.6,
        hostAliases []Object, securityContext *Object, podSpecPatch string, podDisruptionBudget *Object,
        metrics *Metrics, shutdown string, workflowTemplateRef *WorkflowTemplateRef, synchronization *Synchronization,
        volumeClaimGC *VolumeClaimGC, retryStrategy *RetryStrategy, podMetadata *Metadata, templateDefaults *Template,
        archiveLogs *bool, hooks map[string]LifecycleHook, workflowMetadata *WorkflowMetadata, artifactGC *Object,
        executorPlugins []Object since 4.1, podResources *ResourceRequirements since 4.1,
        resourceClaims []Object since 4.1
    """,
    "Template": """
        name string, inputs Inputs always, outputs Outputs always, nodeSelector map[string]string, affinity *Object,
        metadata Metadata always, daemon *bool, steps [][]WorkflowStep, container *Container,
        containerSet *ContainerSetTemplate, script *ScriptTemplate, resource *ResourceTemplate, dag *DAGTemplate,
        suspend *SuspendTemplate, data *Data, http *HTTP, plugin *Plugin, volumes []Object,
        initContainers []UserContainer, sidecars []UserContainer, archiveLocation *ArtifactLocation,
        activeDeadlineSeconds *IntOrString, retryStrategy *RetryStrategy, parallelism *int64, failFast *bool,
        tolerations []Object, schedulerName string, priorityClassName string, priority *int32 until 3.6,
        serviceAccountName string, automountServiceAccountToken *bool, executor *ExecutorConfig, hostAliases []Object,
        securityContext *Object, podSpecPatch string, metrics *Metrics, synchronization *Synchronization,
        memoize *Memoize, timeout string, annotations map[string]string since 3.7, pendingTimeout string since 4.1,
        podResources *ResourceRequirements since 4.1, resourceClaims []Object since 4.1
    """,
    "Inputs": "parameters []Parameter, artifacts []Artifact",
    "Parameter": """
        name string always, default *AnyString, value *AnyString, valueFrom *ValueFrom, globalName string,
        enum []AnyString, description *AnyString
    """,
    "ValueFrom": """
        path string, jsonPath string, jqFilter string, event string, parameter string, supplied *SuppliedValueFrom,
        configMapKeyRef *ConfigMapKeySelector, default *AnyString, expression string
    """,
    "SuppliedValueFrom": "",
    "ConfigMapKeySelector": "name string, key string always, optional *bool",
    "Artifact": """
        name string always, path string, mode *int32, from string, embed ArtifactLocation, globalName string,
        archive *Object, optional bool, subPath string, recurseMode bool, fromExpression string, artifactGC *Object,
        deleted bool
    """,
    "ArtifactLocation": """
        archiveLogs *bool, s3 *Object, git *Object, http *Object, artifactory *Object, hdfs *Object, raw *Object,
        oss *Object, gcs *Object, azure *Object, plugin *Object since 4.0
    """,
    "Outputs": "parameters []Parameter, artifacts []Artifact, result *string, exitCode *string",
    "Metadata": "annotations map[string]string, labels map[string]string",
    "WorkflowStep": """
        name string, template string, inline *Template, arguments Arguments always, templateRef *TemplateRef,
        withItems Items, withParam string, withSequence *Sequence, when string, continueOn *ContinueOn, onExit string,
        hooks map[string]LifecycleHook
    """,
    "Arguments": "parameters []Parameter, artifacts []Artifact",
    "TemplateRef": "name string, template string, clusterScope bool",
    "Sequence": "count *IntOrString, start *IntOrString, end *IntOrString, format string",
    "ContinueOn": "error bool, failed bool",
    "LifecycleHook": "template string, arguments Arguments always, templateRef *TemplateRef, expression string",
    "Container": """
        name string always, image string, command []string, args []string, workingDir string, ports []Object,
        envFrom []Object, env []EnvVar, resources ResourceRequirements always, resizePolicy []Object since 3.6,
        restartPolicy *string since 3.6, restartPolicyRules []Object since 4.1, volumeMounts []VolumeMount,
        volumeDevices []Object, livenessProbe *Object, readinessProbe *Object, startupProbe *Object, lifecycle *Object,
        terminationMessagePath string, terminationMessagePolicy string, imagePullPolicy string, securityContext *Object,
        stdin bool, stdinOnce bool, tty bool
    """,
    "EnvVar": "name string always, value string, valueFrom *EnvVarSource",
    "EnvVarSource": """
        fieldRef *Object, resourceFieldRef *Object, configMapKeyRef *ConfigMapKeySelector, secretKeyRef *Object,
        fileKeyRef *Object since 4.1
    """,
    "ResourceRequirements": "limits map[string]Quantity, requests map[string]Quantity, claims []Object since 3.6",
    "VolumeMount": """
        name string always, readOnly bool, recursiveReadOnly *string since 3.6, mountPath string always, subPath string,
        mountPropagation *string, subPathExpr string
    """,
    "ContainerSetTemplate": """
        containers []ContainerNode always, volumeMounts []VolumeMount, retryStrategy *ContainerSetRetryStrategy
    """,
    "ContainerNode": "embed Container, dependencies []string",
    "ContainerSetRetryStrategy": "duration string, retries *IntOrString",
    "ScriptTemplate": "embed Container, source string always",
    "ResourceTemplate": """
        action string always, mergeStrategy string, manifest string, manifestFrom *Object, setOwnerReference bool,
        successCondition string, failureCondition string, flags []string
    """,
    "DAGTemplate": "target string, tasks []DAGTask always, failFast *bool",
    "DAGTask": """
        name string always, template string, inline *Template, arguments Arguments always, templateRef *TemplateRef,
        dependencies []string, withItems Items, withParam string, withSequence *Sequence, when string,
        continueOn *ContinueOn, onExit string, depends string, hooks map[string]LifecycleHook
    """,
    "SuspendTemplate": "duration string",
    "Data": "source Object always, transformation []TransformationStep always",
    "TransformationStep": "expression string always",
    "HTTP": """
        method string, url string always, headers []HTTPHeader, timeoutSeconds *int64, successCondition string,
        body string, bodyFrom *Object, insecureSkipVerify bool
    """,
    "HTTPHeader": "name string always, value string, valueFrom *Object",
    "UserContainer": "embed Container, mirrorVolumeMounts *bool",
    "RetryStrategy": """
        limit *IntOrString, retryPolicy string, backoff *Backoff, affinity *RetryAffinity, expression string
    """,
    "Backoff": "duration string, factor *IntOrString, maxDuration string, cap string since 3.7",
    "RetryAffinity": "nodeAntiAffinity *RetryNodeAntiAffinity",
    "RetryNodeAntiAffinity": "",
    "ExecutorConfig": "serviceAccountName string",
    "Metrics": "prometheus []Prometheus always",
    "Prometheus": """
        name string always, labels []Object, help string always, when string, gauge *Object, histogram *Object,
        counter *Object
    """,
    "Synchronization": """
        semaphore *SemaphoreRef until 3.7, mutex *Mutex until 3.7, semaphores []SemaphoreRef since 3.6,
        mutexes []Mutex since 3.6
    """,
    "SemaphoreRef": "configMapKeyRef *ConfigMapKeySelector, namespace string, database *SyncDatabaseRef since 3.7",
    "SyncDatabaseRef": "key string always",
    "Mutex": "name string, namespace string, database bool since 3.7",
    "Memoize": "key string always, cache *Cache, maxAge string always",
    "Cache": "configMap *Object",
    "ArtifactRepositoryRef": "configMap string, key string",
    "TTLStrategy": "secondsAfterCompletion *int32, secondsAfterSuccess *int32, secondsAfterFailure *int32",
    "PodGC": "strategy string, labelSelector *Object, deleteDelayDuration string",
    "WorkflowTemplateRef": "name string, clusterScope bool",
    "VolumeClaimGC": "strategy string",
    "WorkflowMetadata": "labels map[string]string, annotations map[string]string, labelsFrom map[string]LabelValueFrom",
    "LabelValueFrom": "expression string always",
    "CronWorkflow": """
        kind string, apiVersion string, metadata ObjectMeta always, spec CronWorkflowSpec always, status Ignored
    """,
    "CronWorkflowSpec": """
        workflowSpec WorkflowSpec always, schedule string until 3.7, concurrencyPolicy string, suspend bool,
        startingDeadlineSeconds *int64, successfulJobsHistoryLimit *int32, failedJobsHistoryLimit *int32,
        timezone string, workflowMetadata *ObjectMeta, stopStrategy *StopStrategy since 3.6,
        schedules []string since 3.6, when string since 3.6
    """,
    "StopStrategy": "expression string always",
    "WorkflowTemplate": """
        kind string, apiVersion string, metadata ObjectMeta always, spec WorkflowSpec always, status Ignored
    """,
    "ConfigMap": """
        kind string, apiVersion string, metadata ObjectMeta always, immutable *bool, data map[string]string,
        binaryData map[string]string
    """,
    "ControllerSettings": """
        mainContainer *Container, executor *ExecutorContainer, failedPodRestart *FailedPodRestart since 4.0
    """,
    "ExecutorContainer": "embed Container, image Ignored",  # the Helm chart's `image` is a mapping
    "FailedPodRestart": "enabled bool, maxRestarts *int32",
    "ResourceQuota": """
        kind string, apiVersion string, metadata ObjectMeta always, spec ResourceQuotaSpec always, status Ignored
    """,
    "ResourceQuotaSpec": "hard map[string]Quantity, scopes []string, scopeSelector *ScopeSelector",
    "ScopeSelector": "matchExpressions []ScopeRequirement",
    "ScopeRequirement": "scopeName string always, operator string always, values []string",
    "LimitRange": "kind string, apiVersion string, metadata ObjectMeta always, spec LimitRangeSpec always",
    "LimitRangeSpec": "limits []LimitRangeItem always",
    "LimitRangeItem": """
        type string always, max map[string]Quantity, min map[string]Quantity, default map[string]Quantity,
        defaultRequest map[string]Quantity, maxLimitRequestRatio map[string]Quantity
    """,
}


@cache
def fields_of(type_name: str) -> Mapping[str, StructField]:
    """The fields that a struct has in any release, in order."""
    return parse_struct(TYPES, type_name)


@cache
def always_written(type_name: str) -> frozenset[str]:
    """The fields that Go writes even when they are empty."""
    return frozenset(name for name, field in fields_of(type_name).items() if field.is_always_written)
