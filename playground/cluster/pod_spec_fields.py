"""The structs of a Kubernetes pod spec (`k8s.io/api/core/v1`, 1.35), in the notation of `structs.py`.

A pod spec is only ever decoded, so pointers are not marked. Structs that have the same fields share one definition.
"""

STRUCTS = {
    "PodSpec": """
        volumes []Volume, initContainers []Container, containers []Container, ephemeralContainers []Container,
        restartPolicy string, terminationGracePeriodSeconds int64, activeDeadlineSeconds int64, dnsPolicy string,
        nodeSelector map[string]string, serviceAccountName string, serviceAccount string,
        automountServiceAccountToken bool, nodeName string, hostNetwork bool, hostPID bool, hostIPC bool,
        shareProcessNamespace bool, securityContext PodSecurityContext, imagePullSecrets []LocalObjectReference,
        hostname string, subdomain string, affinity Affinity, schedulerName string, tolerations []Toleration,
        hostAliases []HostAlias, priorityClassName string, priority int32, dnsConfig PodDNSConfig,
        readinessGates []PodReadinessGate, runtimeClassName string, enableServiceLinks bool, preemptionPolicy string,
        overhead map[string]Quantity, topologySpreadConstraints []TopologySpreadConstraint, setHostnameAsFQDN bool,
        os LocalObjectReference, hostUsers bool, schedulingGates []LocalObjectReference,
        resourceClaims []PodResourceClaim, resources ResourceRequirements, hostnameOverride string,
        workloadRef WorkloadReference
    """,
    "Volume": """
        name string, hostPath HostPathVolume, emptyDir EmptyDirVolume, gcePersistentDisk GCEPersistentDiskVolume,
        awsElasticBlockStore AWSElasticBlockStoreVolume, gitRepo GitRepoVolume, secret SecretVolume, nfs NFSVolume,
        iscsi ISCSIVolume, glusterfs GlusterfsVolume, persistentVolumeClaim PersistentVolumeClaimVolume, rbd RBDVolume,
        flexVolume FlexVolume, cinder CinderVolume, cephfs CephFSVolume, flocker FlockerVolume,
        downwardAPI DownwardAPIVolume, fc FCVolume, azureFile AzureFileVolume, configMap ConfigMapVolume,
        vsphereVolume VsphereVirtualDiskVolume, quobyte QuobyteVolume, azureDisk AzureDiskVolume,
        photonPersistentDisk PhotonPersistentDiskVolume, projected ProjectedVolume, portworxVolume PortworxVolume,
        scaleIO ScaleIOVolume, storageos StorageOSVolume, csi CSIVolume, ephemeral EphemeralVolume, image ImageVolume
    """,
    "HostPathVolume": "path string, type string",
    "EmptyDirVolume": "medium string, sizeLimit Quantity",
    "GCEPersistentDiskVolume": "pdName string, fsType string, partition int32, readOnly bool",
    "AWSElasticBlockStoreVolume": "volumeID string, fsType string, partition int32, readOnly bool",
    "GitRepoVolume": "repository string, revision string, directory string",
    "SecretVolume": "secretName string, items []KeyToPath, defaultMode int32, optional bool",
    "KeyToPath": "key string, path string, mode int32",
    "NFSVolume": "server string, path string, readOnly bool",
    "ISCSIVolume": """
        targetPortal string, iqn string, lun int32, iscsiInterface string, fsType string, readOnly bool,
        portals []string, chapAuthDiscovery bool, chapAuthSession bool, secretRef LocalObjectReference,
        initiatorName string
    """,
    "LocalObjectReference": "name string",
    "GlusterfsVolume": "endpoints string, path string, readOnly bool",
    "PersistentVolumeClaimVolume": "claimName string, readOnly bool",
    "RBDVolume": """
        monitors []string, image string, fsType string, pool string, user string, keyring string,
        secretRef LocalObjectReference, readOnly bool
    """,
    "FlexVolume": """
        driver string, fsType string, secretRef LocalObjectReference, readOnly bool, options map[string]string
    """,
    "CinderVolume": "volumeID string, fsType string, readOnly bool, secretRef LocalObjectReference",
    "CephFSVolume": """
        monitors []string, path string, user string, secretFile string, secretRef LocalObjectReference, readOnly bool
    """,
    "FlockerVolume": "datasetName string, datasetUUID string",
    "DownwardAPIVolume": "items []DownwardAPIVolumeFile, defaultMode int32",
    "DownwardAPIVolumeFile": """
        path string, fieldRef ObjectFieldSelector, resourceFieldRef ResourceFieldSelector, mode int32
    """,
    "ObjectFieldSelector": "apiVersion string, fieldPath string",
    "ResourceFieldSelector": "containerName string, resource string, divisor Quantity",
    "FCVolume": "targetWWNs []string, lun int32, fsType string, readOnly bool, wwids []string",
    "AzureFileVolume": "secretName string, shareName string, readOnly bool",
    "ConfigMapVolume": "name string, items []KeyToPath, defaultMode int32, optional bool",
    "VsphereVirtualDiskVolume": "volumePath string, fsType string, storagePolicyName string, storagePolicyID string",
    "QuobyteVolume": "registry string, volume string, readOnly bool, user string, group string, tenant string",
    "AzureDiskVolume": "diskName string, diskURI string, cachingMode string, fsType string, readOnly bool, kind string",
    "PhotonPersistentDiskVolume": "pdID string, fsType string",
    "ProjectedVolume": "sources []VolumeProjection, defaultMode int32",
    "VolumeProjection": """
        secret SecretProjection, downwardAPI DownwardAPIProjection, configMap SecretProjection,
        serviceAccountToken ServiceAccountTokenProjection, clusterTrustBundle ClusterTrustBundleProjection,
        podCertificate PodCertificateProjection
    """,
    "SecretProjection": "name string, items []KeyToPath, optional bool",
    "DownwardAPIProjection": "items []DownwardAPIVolumeFile",
    "ServiceAccountTokenProjection": "audience string, expirationSeconds int64, path string",
    "ClusterTrustBundleProjection": """
        name string, signerName string, labelSelector LabelSelector, optional bool, path string
    """,
    "LabelSelector": "matchLabels map[string]string, matchExpressions []LabelSelectorRequirement",
    "LabelSelectorRequirement": "key string, operator string, values []string",
    "PodCertificateProjection": """
        signerName string, keyType string, maxExpirationSeconds int32, credentialBundlePath string, keyPath string,
        certificateChainPath string, userAnnotations map[string]string
    """,
    "PortworxVolume": "volumeID string, fsType string, readOnly bool",
    "ScaleIOVolume": """
        gateway string, system string, secretRef LocalObjectReference, sslEnabled bool, protectionDomain string,
        storagePool string, storageMode string, volumeName string, fsType string, readOnly bool
    """,
    "StorageOSVolume": """
        volumeName string, volumeNamespace string, fsType string, readOnly bool, secretRef LocalObjectReference
    """,
    "CSIVolume": """
        driver string, readOnly bool, fsType string, volumeAttributes map[string]string,
        nodePublishSecretRef LocalObjectReference
    """,
    "EphemeralVolume": "volumeClaimTemplate PersistentVolumeClaimTemplate",
    "PersistentVolumeClaimTemplate": "metadata ObjectMeta, spec PersistentVolumeClaimSpec",
    "ObjectMeta": """
        name string, generateName string, namespace string, selfLink string, uid string, resourceVersion string,
        generation int64, creationTimestamp string, deletionTimestamp string, deletionGracePeriodSeconds int64,
        labels map[string]string, annotations map[string]string, ownerReferences []OwnerReference, finalizers []string
    """,
    "OwnerReference": """
        apiVersion string, kind string, name string, uid string, controller bool, blockOwnerDeletion bool
    """,
    "PersistentVolumeClaimSpec": """
        accessModes []string, selector LabelSelector, resources VolumeResourceRequirements, volumeName string,
        storageClassName string, volumeMode string, dataSource TypedLocalObjectReference,
        dataSourceRef TypedObjectReference, volumeAttributesClassName string
    """,
    "VolumeResourceRequirements": "limits map[string]Quantity, requests map[string]Quantity",
    "TypedLocalObjectReference": "apiGroup string, kind string, name string",
    "TypedObjectReference": "apiGroup string, kind string, name string, namespace string",
    "ImageVolume": "reference string, pullPolicy string",
    "Container": """
        name string, image string, command []string, args []string, workingDir string, ports []ContainerPort,
        envFrom []EnvFromSource, env []EnvVar, resources ResourceRequirements, resizePolicy []ContainerResizePolicy,
        restartPolicy string, restartPolicyRules []ContainerRestartRule, volumeMounts []VolumeMount,
        volumeDevices []VolumeDevice, livenessProbe Probe, readinessProbe Probe, startupProbe Probe,
        lifecycle Lifecycle, terminationMessagePath string, terminationMessagePolicy string, imagePullPolicy string,
        securityContext SecurityContext, stdin bool, stdinOnce bool, tty bool
    """,
    "ContainerPort": "name string, hostPort int32, containerPort int32, protocol string, hostIP string",
    "EnvFromSource": "prefix string, configMapRef ConfigMapEnvSource, secretRef ConfigMapEnvSource",
    "ConfigMapEnvSource": "name string, optional bool",
    "EnvVar": "name string, value string, valueFrom EnvVarSource",
    "EnvVarSource": """
        fieldRef ObjectFieldSelector, resourceFieldRef ResourceFieldSelector, configMapKeyRef ConfigMapKeySelector,
        secretKeyRef ConfigMapKeySelector, fileKeyRef FileKeySelector
    """,
    "ConfigMapKeySelector": "name string, key string, optional bool",
    "FileKeySelector": "volumeName string, path string, key string, optional bool",
    "ResourceRequirements": "limits map[string]Quantity, requests map[string]Quantity, claims []ResourceClaim",
    "ResourceClaim": "name string, request string",
    "ContainerResizePolicy": "resourceName string, restartPolicy string",
    "ContainerRestartRule": "action string, exitCodes ContainerRestartRuleOnExitCodes",
    "ContainerRestartRuleOnExitCodes": "operator string, values []int32",
    "VolumeMount": """
        name string, readOnly bool, recursiveReadOnly string, mountPath string, subPath string, mountPropagation string,
        subPathExpr string
    """,
    "VolumeDevice": "name string, devicePath string",
    "Probe": """
        exec ExecAction, httpGet HTTPGetAction, tcpSocket TCPSocketAction, grpc GRPCAction, initialDelaySeconds int32,
        timeoutSeconds int32, periodSeconds int32, successThreshold int32, failureThreshold int32,
        terminationGracePeriodSeconds int64
    """,
    "ExecAction": "command []string",
    "HTTPGetAction": "path string, port IntOrString, host string, scheme string, httpHeaders []HTTPHeader",
    "HTTPHeader": "name string, value string",
    "TCPSocketAction": "port IntOrString, host string",
    "GRPCAction": "port int32, service string",
    "Lifecycle": "postStart LifecycleHandler, preStop LifecycleHandler, stopSignal string",
    "LifecycleHandler": "exec ExecAction, httpGet HTTPGetAction, tcpSocket TCPSocketAction, sleep SleepAction",
    "SleepAction": "seconds int64",
    "SecurityContext": """
        capabilities Capabilities, privileged bool, seLinuxOptions SELinuxOptions,
        windowsOptions WindowsSecurityContextOptions, runAsUser int64, runAsGroup int64, runAsNonRoot bool,
        readOnlyRootFilesystem bool, allowPrivilegeEscalation bool, procMount string, seccompProfile SeccompProfile,
        appArmorProfile SeccompProfile
    """,
    "Capabilities": "add []string, drop []string",
    "SELinuxOptions": "user string, role string, type string, level string",
    "WindowsSecurityContextOptions": """
        gmsaCredentialSpecName string, gmsaCredentialSpec string, runAsUserName string, hostProcess bool
    """,
    "SeccompProfile": "type string, localhostProfile string",
    "PodSecurityContext": """
        seLinuxOptions SELinuxOptions, windowsOptions WindowsSecurityContextOptions, runAsUser int64, runAsGroup int64,
        runAsNonRoot bool, supplementalGroups []int64, supplementalGroupsPolicy string, fsGroup int64,
        sysctls []HTTPHeader, fsGroupChangePolicy string, seccompProfile SeccompProfile, appArmorProfile SeccompProfile,
        seLinuxChangePolicy string
    """,
    "Affinity": "nodeAffinity NodeAffinity, podAffinity PodAffinity, podAntiAffinity PodAffinity",
    "NodeAffinity": """
        requiredDuringSchedulingIgnoredDuringExecution NodeSelector,
        preferredDuringSchedulingIgnoredDuringExecution []PreferredSchedulingTerm
    """,
    "NodeSelector": "nodeSelectorTerms []NodeSelectorTerm",
    "NodeSelectorTerm": "matchExpressions []LabelSelectorRequirement, matchFields []LabelSelectorRequirement",
    "PreferredSchedulingTerm": "weight int32, preference NodeSelectorTerm",
    "PodAffinity": """
        requiredDuringSchedulingIgnoredDuringExecution []PodAffinityTerm,
        preferredDuringSchedulingIgnoredDuringExecution []WeightedPodAffinityTerm
    """,
    "PodAffinityTerm": """
        labelSelector LabelSelector, namespaces []string, topologyKey string, namespaceSelector LabelSelector,
        matchLabelKeys []string, mismatchLabelKeys []string
    """,
    "WeightedPodAffinityTerm": "weight int32, podAffinityTerm PodAffinityTerm",
    "Toleration": "key string, operator string, value string, effect string, tolerationSeconds int64",
    "HostAlias": "ip string, hostnames []string",
    "PodDNSConfig": "nameservers []string, searches []string, options []HTTPHeader",
    "PodReadinessGate": "conditionType string",
    "TopologySpreadConstraint": """
        maxSkew int32, topologyKey string, whenUnsatisfiable string, labelSelector LabelSelector, minDomains int32,
        nodeAffinityPolicy string, nodeTaintsPolicy string, matchLabelKeys []string
    """,
    "PodResourceClaim": "name string, resourceClaimName string, resourceClaimTemplateName string",
    "WorkloadReference": "name string, podGroup string, podGroupReplicaKey string",
}
